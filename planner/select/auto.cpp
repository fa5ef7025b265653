// Branch and bound. It first tries to finish alone. If that takes long, the published methods give it a
// binding to beat, and it goes on in parallel.
#include "ir/support/parallel.h"
#include "planner/select/branching.h"
#include "planner/select/relaxation.h"
#include "planner/select/strategy.h"

namespace rsl::selection {
namespace {

class BranchAndBound {
public:
  BranchAndBound(const Model& model, const Options& options)
      : given_(model), model_(model), options_(options), worth_(relaxLimits(model_, options)),
        symmetry_(model_, true), ground_{model_, symmetry_, tables_, worth_}, work_(Budget(options).left()) {}

  Finding run() {
    constexpr size_t Workers = 8;
    constexpr int64_t Rounds = 12;
    Partial space = symmetry_.space();
    Budget uncounted(options_);
    if (llvm::any_of(model_.gains, [](const Measure* gain) { return gain->scope.size() == 2; })) {
      if (!Narrower(model_, symmetry_, tables_, uncounted).narrow(space, {}))
        return {{}, -Unlimited};
      tables_ = PairTables(model_, space, options_);
    }
    open_.push_back(std::move(space));
    workers_.emplace_back(ground_, options_);
    runRound(work_ / 4);
    if (!isOver() && !options_.mustStop()) {
      options_.reportProgress(0.25);
      seed();
    }
    while (!isOver() && workers_.size() < Workers)
      workers_.emplace_back(ground_, options_);
    for (const int64_t total = work_; !isOver() && work_ > 0 && !options_.mustStop();) {
      options_.reportProgress(1 - (0.75 * static_cast<double>(work_) / static_cast<double>(total)));
      runRound(total / Rounds / static_cast<int64_t>(Workers));
    }

    double bound = std::max(best_.gain, unresolved_);
    for (const Partial& part : open_)
      bound = std::max(bound, part.bound);
    return {std::move(best_), std::min(bound, provedBound_)};
  }

private:
  bool isOver() const {
    return open_.empty() || !best_.isBeatenBy(provedBound_) || (best_ && options_.stopsAtFirst);
  }

  /// The workers hear of each other's bindings only between rounds, so the threads change nothing.
  void runRound(int64_t slice) {
    std::ranges::stable_sort(open_, {}, &Partial::bound);
    for (const auto [index, part] : llvm::enumerate(open_))
      workers_[(open_.size() - 1 - index) % workers_.size()].open.push_back(std::move(part));
    open_.clear();
    auto work = [&](size_t index) {
      Brancher& worker = workers_[index];
      worker.best.merge(best_);
      // A completion that is under way may run past the slice.
      const int64_t reserve = 2 * Completion::UsualAllowance;
      worker.budget.refill(slice + reserve);
      while (!worker.open.empty() && worker.budget.left() > reserve &&
             !(worker.best && options_.stopsAtFirst) && !worker.budget.isSpent())
        worker.step();
      worker.budget.spend(reserve);
    };
    parallelFor(workers_.size(), work);

    for (Brancher& worker : workers_) {
      work_ -= slice - worker.budget.left();
      best_.merge(worker.best);
      unresolved_ = std::max(unresolved_, worker.unresolved);
      std::ranges::move(std::exchange(worker.open, {}), std::back_inserter(open_));
    }
    std::erase_if(open_, [&](const Partial& part) { return !best_.isBeatenBy(part.bound); });
  }

  /// Each runs just as it would alone, so the result is never worse than theirs.
  void seed() {
    const Strategy* methods[] = {&Hybrid, &Greedy, &Knapsack, &Gang, &Clique, &Anneal, &HybridAnneal};
    std::vector<Finding> findings(std::size(methods));
    parallelFor(findings.size(), [&](size_t index) {
      if (methods[index]->misfit(given_).empty())
        findings[index] = methods[index]->run(given_, options_);
    });
    for (const Finding& finding : findings) {
      best_.merge(finding.best);
      provedBound_ = std::min(provedBound_, finding.bound);
    }
    std::erase_if(open_, [&](const Partial& part) { return !best_.isBeatenBy(part.bound); });
  }

  const Model& given_;
  /// With a ceiling.
  Model model_;
  const Options& options_;
  const LinearForm worth_;
  const Symmetry symmetry_;
  PairTables tables_;
  const SearchGround ground_;

  std::deque<Brancher> workers_;
  std::vector<Partial> open_;
  Incumbent best_;
  double unresolved_ = -Unlimited;
  double provedBound_ = Unlimited;
  int64_t work_;
};

Finding branchAndBound(const Model& model, const Options& options) {
  return BranchAndBound(model, options).run();
}

} // namespace

const Strategy Auto{"auto", branchAndBound};

} // namespace rsl::selection
