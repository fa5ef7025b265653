#include "planner/select/packing/solver.h"

#include "ir/support/limits.h"
#include "planner/select/packing/exact.h"
#include "planner/select/packing/recreate.h"
#include "planner/select/packing/refleet.h"

namespace rsl::selection::packing {
namespace {

/// Beyond so many items, the work that an effort allows grows in step with them.
constexpr double ItemsAtUsualWork = 1500;
/// Of the first round. Each has twice that of the one before, so branch and bound loses half by starting
/// over.
constexpr int64_t FirstRoundWork = 20'000;

class PackingSolver {
public:
  PackingSolver(const PackingProblem& problem, const SearchOptions& options, bool stopsAtFirst)
      : problem_(problem), options_(options), criteria_(stopsAtFirst ? 0 : problem.criteria),
        budget_(options, std::max(1.0, static_cast<double>(problem.items.size()) / ItemsAtUsualWork)),
        work_(budget_.left()), valuation_(problem), best_(problem, budget_), kicked_(problem, budget_),
        exact_(problem, valuation_, budget_), random_(options.seed, 0, 0) {}

  PackingResult run() {
    const std::optional<Figures> bound = exact_.rootBound();
    if (!bound)
      return {.machines = {}, .isInfeasible = true};
    bound_ = *bound;
    packGreedily(best_, valuation_, budget_);
    budget_.refill(work_);
    for (int64_t work = FirstRoundWork; !isOver(); work *= 2) {
      searchLocally(best_, work);
      if (isSmall())
        searchFromKicks(work);
      searchExactly(work);
    }
    if (!best_.isPlan())
      return {.machines = {}, .isInfeasible = isInfeasible_};
    const Figures figures = best_.score().figures;
    return {best_.machines(), figures, false, proved_, proved_ > 0 ? figures.front() : bound_.front()};
  }

private:
  bool isOver() {
    // A criterion that meets its bound needs no search.
    while (best_.isPlan() && proved_ < criteria_) {
      Figures bound = best_.score().figures;
      bound[proved_] = bound_[proved_];
      if (compareCriteria(bound, best_.score().figures, proved_ + 1, problem_) < 0)
        break;
      ++proved_;
    }
    return isInfeasible_ || (best_.isPlan() && proved_ == criteria_) || budget_.isSpent();
  }

  /// Only then does the local search come to rest early, and branch and bound have a chance.
  bool isSmall() const {
    constexpr size_t Few = 40;
    return problem_.items.size() <= Few;
  }

  /// The two neighbourhoods get equal work where both apply.
  void searchLocally(Packing& packing, int64_t work) {
    constexpr int64_t WorkBetweenReports = 1'000'000;
    for (const int64_t end = budget_.left() - work; budget_.left() > end && !isOver();) {
      const int64_t before = budget_.left();
      const bool isFleetsTurn =
          fleetsCredit_ > 0 && (!packing.unplaced().empty() || valuation_.pricedForm != Absent);
      isFleetsTurn ? refleet(packing, valuation_, random_, budget_)
                   : ruinAndRecreate(packing, valuation_, random_, budget_);
      const int64_t spent = before - budget_.left();
      fleetsCredit_ = isFleetsTurn ? fleetsCredit_ - spent : std::min<int64_t>(fleetsCredit_, 0) + spent;
      if (before / WorkBetweenReports != budget_.left() / WorkBetweenReports)
        options_.reportProgress(
            1 - (static_cast<double>(std::max<int64_t>(budget_.left(), 0)) / static_cast<double>(work_)));
    }
  }

  /// Iterated local search: from the best, some steps that may be for the worse, and then down again.
  void searchFromKicks(int64_t work) {
    constexpr int64_t WorkOfDescent = 300'000;
    constexpr size_t MostKicks = 8;
    for (; work >= WorkOfDescent && best_.isPlan() && !isOver(); work -= WorkOfDescent) {
      kicked_.assign(best_);
      for (size_t kicks = 1 + random_.below(MostKicks); kicks > 0; --kicks)
        ruinAndRecreate(kicked_, valuation_, random_, budget_, /*isKick=*/true);
      searchLocally(kicked_, WorkOfDescent);
      if (compareScores(kicked_.score(), best_.score(), problem_) <= 0)
        best_.assign(kicked_);
    }
  }

  /// With many items it ends only where moves pin most of them, which takes little work.
  void searchExactly(int64_t work) {
    // It goes two calls deeper for each.
    if (problem_.items.size() > Limits::EvaluationDepth)
      return;
    while (!isOver() &&
           exact_.improve(best_, std::min(proved_ + 1, criteria_), isSmall() ? 2 * work : work / 4)) {
      isInfeasible_ = !best_.isPlan();
      proved_ = std::min(proved_ + 1, criteria_);
    }
  }

  const PackingProblem& problem_;
  const SearchOptions& options_;
  const size_t criteria_;
  Budget budget_;
  const int64_t work_;
  const Valuation valuation_;
  Packing best_;
  Packing kicked_;
  ExactPacker exact_;
  SplitMix random_;

  Figures bound_ = {};
  size_t proved_ = 0;
  bool isInfeasible_ = false;
  int64_t fleetsCredit_ = 0;
};

} // namespace

PackingResult solve(const PackingProblem& problem, const SearchOptions& options, bool stopsAtFirst) {
  return PackingSolver(problem, options, stopsAtFirst).run();
}

} // namespace rsl::selection::packing
