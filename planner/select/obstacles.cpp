#include "planner/select/obstacles.h"

#include "planner/select/packing/formulation.h"
#include "planner/select/subsets.h"

#include <llvm/ADT/BitVector.h>

namespace rsl::selection {
namespace {

std::vector<Obstacle> obstaclesOf(const Selection& selection) {
  using enum Obstacle::Kind;
  std::vector<Obstacle> obstacles;
  for (const auto [var, choice] : llvm::enumerate(selection.choices)) {
    const auto number = static_cast<uint32_t>(var);
    obstacles.push_back({Policies, number, None, choice.origin});
    for (const auto [index, condition] : llvm::enumerate(choice.conditions))
      obstacles.push_back({PlaceCondition, number, static_cast<uint32_t>(index), condition.origin});
  }
  for (const auto [index, condition] : llvm::enumerate(selection.conditions))
    obstacles.push_back({Condition, None, static_cast<uint32_t>(index), condition.origin});
  for (const auto [index, connection] : llvm::enumerate(selection.connections))
    obstacles.push_back({Connection, None, static_cast<uint32_t>(index), connection.origin});
  return obstacles;
}

/// One for each statement, however many resources a loop or a template gives it to. None if they are too many
/// to try or to read.
std::vector<Obstacle> obstaclesOfPorts(const OfferPorts& ports) {
  constexpr size_t MostItemised = 100;
  std::vector<Obstacle> obstacles;
  for (const auto& [offer, selection] : ports) {
    for (const Obstacle& own : obstaclesOf(selection)) {
      const auto same = llvm::find_if(obstacles, [&](const Obstacle& each) {
        return std::tie(each.kind, each.choice, each.index, each.origin) ==
               std::tie(own.kind, own.choice, own.index, own.origin);
      });
      (same == obstacles.end() ? obstacles.emplace_back(own) : *same).owners.push_back(offer);
      if (obstacles.size() > MostItemised)
        return {};
    }
  }
  return obstacles;
}

/// The later obstacles of `selection` must be removed first.
void removeFrom(Selection& selection, const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  auto eraseFrom = [&](auto& list) { list.erase(list.begin() + obstacle.index); };
  switch (obstacle.kind) {
  case Policies: selection.choices[obstacle.choice].heedsPolicies = false; break;
  case PlaceCondition: eraseFrom(selection.choices[obstacle.choice].conditions); break;
  case Connection: eraseFrom(selection.connections); break;
  case Objective: break;
  case Condition:
    // The `on` of a place that is beside another choice is a condition too.
    for (Choice& place : selection.choices)
      if (const Expr& test = *selection.conditions[obstacle.index].expr;
          test.op == Op::Equal && test.operands[0] == place.variable)
        place.beside.reset();
    eraseFrom(selection.conditions);
  }
}

class ObstructionSearch {
public:
  ObstructionSearch(const RequestProblem& problem, Sieve& sieve, const Options& options)
      : problem_(problem), sieve_(sieve), options_(options), all_(obstaclesOf(problem.request)) {
    if (problem.request.objective)
      all_.push_back({Obstacle::Kind::Objective, None, None, problem.request.objectiveOrigin});
    for (const auto [index, criterion] : llvm::enumerate(problem.request.tiebreaks))
      if (criterion.isStated)
        all_.push_back({Obstacle::Kind::Objective, None, static_cast<uint32_t>(index), criterion.origin});
    llvm::append_range(all_, obstaclesOfPorts(problem.offers.ports()));
  }

  Obstruction run() {
    llvm::BitVector conflict(all_.size(), true);
    dropWhatCanBeSpared(conflict, 0, all_.size());
    Obstruction obstruction;
    obstruction.isSmallest = findFewer(conflict);
    for (const unsigned index : conflict.set_bits())
      obstruction.obstacles.push_back(obstruction.obstacles.size() < MostObstaclesShown ? withRemedy(index)
                                                                                        : all_[index]);
    return obstruction;
  }

private:
  struct Variant {
    Request request;
    OfferPorts ports;
  };

  Variant keeping(const llvm::BitVector& kept) const {
    Variant variant{problem_.request, problem_.offers.ports()};
    std::vector<const Obstacle*> dropped;
    for (const auto [position, obstacle] : llvm::enumerate(all_))
      if (!kept[position])
        dropped.push_back(&obstacle);
    std::ranges::stable_sort(dropped, std::greater(), &Obstacle::index);
    for (const Obstacle* obstacle : dropped) {
      if (obstacle->kind == Obstacle::Kind::Objective && obstacle->index == None)
        variant.request.objective = nullptr;
      else if (obstacle->kind == Obstacle::Kind::Objective)
        variant.request.tiebreaks.erase(variant.request.tiebreaks.begin() + obstacle->index);
      else if (obstacle->owners.empty())
        removeFrom(variant.request, *obstacle);
      for (const OfferId owner : obstacle->owners)
        removeFrom(variant.ports.at(owner), *obstacle);
    }
    return variant;
  }

  Outcome plan(const Variant& variant, bool stopsAtFirst) {
    Options options = options_;
    options.stopsAtFirst = stopsAtFirst;
    const Offers offers(problem_.offers.pool(), variant.ports);
    return planRequest({variant.request, offers, problem_.network, problem_.holdings, problem_.environment},
                       sieve_, Auto, options);
  }

  /// Whether it is proved that these conflict.
  bool conflicts(const llvm::BitVector& kept) {
    if (llvm::any_of(satisfiable_, [&](const llvm::BitVector& wider) { return !kept.test(wider); }))
      return false;
    // There is a trial for each obstacle at least, and a request may have thousands.
    workLeft_ -= static_cast<int64_t>(all_.size());
    if (workLeft_ < 0 || options_.mustStop())
      return isSure_ = false;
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
    Variant variant = keeping(llvm::BitVector(all_.size(), true).reset(position));
    obstacle.isEnoughToDrop = plan(variant, true).hasPlan();
    const bool isOwnCondition = obstacle.kind == Obstacle::Kind::Condition && obstacle.owners.empty();
    const RequestCondition* condition =
        isOwnCondition ? &problem_.request.conditions[obstacle.index] : nullptr;
    if (obstacle.isEnoughToDrop && condition && condition->measure) {
      variant.request.objective = condition->measure;
      variant.request.tiebreaks.clear();
      variant.request.maximizes = condition->wantsMore;
      if (const Outcome outcome = plan(variant, false); outcome.hasPlan())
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
  /// In obstacles, for each trial.
  int64_t workLeft_ = 1'000'000;
  bool isSure_ = true;
};

} // namespace

std::optional<Shortfall> findShortfall(const RequestProblem& problem, const SearchOptions& options) {
  // So many conditions can still be read.
  constexpr size_t FewPlaces = 4;
  const std::optional<packing::PackingProblem> packing =
      problem.request.choices.size() > FewPlaces ? packing::formulate(problem, options) : std::nullopt;
  if (!packing)
    return std::nullopt;
  llvm::BitVector isUsable(packing->kinds.size());
  for (const packing::Item& item : packing->items) {
    const llvm::BitVector& mask = packing->masks[item.mask];
    if (llvm::none_of(mask.set_bits(), [&](unsigned kind) {
          return packing->hasRoom(packing->kinds[kind].capacity, {}, item.demand);
        }))
      return std::nullopt;
    isUsable |= mask;
  }
  for (const auto [dimension, attribute] : llvm::enumerate(packing->attributes)) {
    Shortfall shortfall{attribute};
    for (const packing::Item& item : packing->items)
      shortfall.taken += item.demand[dimension];
    for (const unsigned kind : isUsable.set_bits())
      shortfall.offered +=
          packing->kinds[kind].capacity[dimension] * static_cast<double>(packing->kinds[kind].count);
    if (clearlyLess(shortfall.offered, shortfall.taken))
      return shortfall;
  }
  return std::nullopt;
}

Obstruction findObstruction(const RequestProblem& problem, Sieve& sieve, Options options) {
  // There are many searches, so each is shorter.
  options.effort -= std::min(options.effort, 2U);
  options.routesSeparately = false;
  return ObstructionSearch(problem, sieve, options).run();
}

} // namespace rsl::selection
