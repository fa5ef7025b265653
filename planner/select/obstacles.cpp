#include "planner/select/obstacles.h"

#include "planner/select/subsets.h"

#include <llvm/ADT/BitVector.h>

namespace rsl::selection {
namespace {

class ObstructionSearch {
public:
  ObstructionSearch(const RequestProblem& problem, Sieve& sieve, const Options& options)
      : problem_(problem), sieve_(sieve), options_(options) {
    using enum Obstacle::Kind;
    const Request& request = problem.request;
    for (const auto [var, choice] : llvm::enumerate(request.choices)) {
      const auto number = static_cast<uint32_t>(var);
      all_.push_back({Policies, number, None, choice.origin});
      for (const auto [index, condition] : llvm::enumerate(choice.conditions))
        all_.push_back({PlaceCondition, number, static_cast<uint32_t>(index), condition.origin});
    }
    for (const auto [index, condition] : llvm::enumerate(request.conditions))
      all_.push_back({Condition, None, static_cast<uint32_t>(index), condition.origin});
    for (const auto [index, connection] : llvm::enumerate(request.connections))
      all_.push_back({Connection, None, static_cast<uint32_t>(index), connection.origin});
    if (request.objective)
      all_.push_back({Objective, None, None, request.objectiveOrigin});
  }

  Obstruction run() {
    llvm::BitVector conflict(all_.size(), true);
    dropWhatCanBeSpared(conflict, 0, all_.size());
    Obstruction obstruction;
    obstruction.isSmallest = findFewer(conflict);
    for (const unsigned index : conflict.set_bits())
      obstruction.obstacles.push_back(withRemedy(index));
    return obstruction;
  }

private:
  Request keeping(const llvm::BitVector& kept) const {
    using enum Obstacle::Kind;
    Request request = problem_.request;
    for (const size_t position : llvm::reverse(llvm::seq(all_.size()))) {
      const Obstacle& dropped = all_[position];
      auto eraseFrom = [&](auto& list) { list.erase(list.begin() + dropped.index); };
      if (kept[position])
        continue;
      switch (dropped.kind) {
      case Policies: request.choices[dropped.choice].heedsPolicies = false; break;
      case PlaceCondition: eraseFrom(request.choices[dropped.choice].conditions); break;
      case Connection: eraseFrom(request.connections); break;
      case Objective: request.objective = nullptr; break;
      case Condition:
        // The `on` of a place that is beside another choice is a condition too.
        for (Choice& place : request.choices)
          if (const Expr& test = *request.conditions[dropped.index].expr;
              test.op == Op::Equal && test.operands[0] == place.variable)
            place.beside.reset();
        eraseFrom(request.conditions);
      }
    }
    return request;
  }

  Outcome plan(const Request& request, bool stopsAtFirst) {
    Options options = options_;
    options.stopsAtFirst = stopsAtFirst;
    return planRequest({request, problem_.offers, problem_.network, problem_.holdings, problem_.environment},
                       sieve_, Auto, options);
  }

  /// Whether it is proved that these conflict.
  bool conflicts(const llvm::BitVector& kept) {
    if (llvm::any_of(satisfiable_, [&](const llvm::BitVector& wider) { return !kept.test(wider); }))
      return false;
    ++trials_;
    const Verdict verdict = plan(keeping(kept), true).verdict;
    isSure_ &= verdict != Verdict::GaveUp;
    if (verdict != Verdict::Infeasible)
      satisfiable_.push_back(kept);
    return verdict == Verdict::Infeasible;
  }

  /// Tries to do without all of a range at once, and then without each half.
  void dropWhatCanBeSpared(llvm::BitVector& conflict, size_t begin, size_t end) {
    llvm::BitVector fewer = conflict;
    if (begin < end && conflicts(fewer.reset(begin, end))) {
      conflict = std::move(fewer);
    } else if (end - begin > 1) {
      dropWhatCanBeSpared(conflict, begin, (begin + end) / 2);
      dropWhatCanBeSpared(conflict, (begin + end) / 2, end);
    }
  }

  /// Looks for a conflict with fewer members, smallest first. Returns whether it looked everywhere.
  bool findFewer(llvm::BitVector& conflict) {
    constexpr size_t MostTrials = 400;
    constexpr size_t MostSubsets = 200'000;
    Lots items;
    for (const uint32_t index : llvm::seq<uint32_t>(0, all_.size()))
      items.push_back({index, 1});
    size_t subsets = 0;
    bool isFound = false;
    for (uint32_t size = 1; size < conflict.count(); ++size) {
      const bool hasEnded = forEachSubset(items, size, size, [&](const Lots& subset) {
        llvm::BitVector kept(all_.size());
        for (const Lot lot : subset)
          kept.set(lot.candidate);
        isFound = conflicts(kept);
        if (isFound)
          conflict = std::move(kept);
        return !isFound && trials_ < MostTrials && ++subsets < MostSubsets && isSure_;
      });
      if (!hasEnded)
        return isFound && isSure_;
    }
    return isSure_;
  }

  Obstacle withRemedy(size_t position) {
    Obstacle obstacle = all_[position];
    Request request = keeping(llvm::BitVector(all_.size(), true).reset(position));
    obstacle.isEnoughToDrop = plan(request, true).hasPlan();
    const RequestCondition* condition =
        obstacle.kind == Obstacle::Kind::Condition ? &problem_.request.conditions[obstacle.index] : nullptr;
    if (obstacle.isEnoughToDrop && condition && condition->measure) {
      request.objective = condition->measure;
      request.maximizes = condition->wantsMore;
      if (const Outcome outcome = plan(request, false); outcome.hasPlan())
        obstacle.nearest = outcome.plan.value;
    }
    return obstacle;
  }

  const RequestProblem& problem_;
  Sieve& sieve_;
  const Options& options_;
  std::vector<Obstacle> all_;
  /// Sets that were not proved to conflict, so that no part of them is tried.
  std::vector<llvm::BitVector> satisfiable_;
  size_t trials_ = 0;
  bool isSure_ = true;
};

} // namespace

Obstruction findObstruction(const RequestProblem& problem, Sieve& sieve, Options options) {
  // There are many searches, so each is shorter.
  options.effort -= std::min(options.effort, 2U);
  options.routesSeparately = false;
  return ObstructionSearch(problem, sieve, options).run();
}

} // namespace rsl::selection
