// Set matching: a set grows by the member that gives it the highest rank, as if it ended there. It goes on
// when the rank falls, and keeps the best of the sets on the way. A choice of one offer takes its best, and
// keeps it.
#include "planner/select/narrower.h"
#include "planner/select/strategy.h"

namespace rsl::selection {
namespace {

class Growth {
public:
  Growth(const Model& model, Budget& budget)
      : model_(model), budget_(budget), asItEnds_(model, budget), asItGoesOn_(model, budget) {}

  /// Settles the set. Returns false if no set on the way may hold.
  bool grow(Partial& partial, Var var) {
    Latitude& set = partial.choices[var];
    std::optional<Lots> best;
    double bestGain = -Unlimited;
    do {
      Partial ended = partial;
      ended.choices[var].settle(set.taken);
      asItEnds_.load(ended);
      if (const double gain = set.size < set.least ? -Unlimited : asItEnds_.bound(); gain > bestGain)
        std::tie(best, bestGain) = std::pair(set.taken, gain);
    } while (!set.isDone() && !budget_.isSpent() && addBest(partial, var));
    if (best)
      set.settle(std::move(*best));
    return best.has_value();
  }

private:
  bool addBest(Partial& partial, Var var) {
    Latitude& set = partial.choices[var];
    Partial withOneMore = partial;
    withOneMore.choices[var].least = withOneMore.choices[var].most = set.size + 1;
    asItEnds_.load(withOneMore);
    asItGoesOn_.load(partial);
    Lots lots = *set.open;
    Lot* best = nullptr;
    double bestRank = -Unlimited;
    for (Lot& lot : lots) {
      asItEnds_.suppose(var, lot.candidate);
      asItGoesOn_.suppose(var, lot.candidate);
      const double rank = asItEnds_.mostOf(model_.gains);
      if ((!best || rank > bestRank) && asItGoesOn_.mayAllHold(model_.conditionsOn(var)))
        std::tie(best, bestRank) = std::pair(&lot, rank);
    }
    if (!best)
      return false;
    set.take({best->candidate, 1});
    if (--best->units == 0)
      lots.erase(lots.begin() + (best - lots.data()));
    set.setOpen(std::move(lots));
    return true;
  }

  const Model& model_;
  Budget& budget_;
  Estimator asItEnds_;
  Estimator asItGoesOn_;
};

Finding selectGreedily(const Model& model, const Options& options) {
  NarrowedSpace start(model, options);
  Finding finding{{}, start.bound()};
  Partial& partial = start.space;
  Growth growth(model, start.budget);
  for (bool hasRoom = start.hasRoom; hasRoom; hasRoom = hasRoom && start.narrower.narrow(partial, {})) {
    if (partial.isDone()) {
      Budget budget(options);
      Completion(model, budget).improve(partial, finding.best);
      break;
    }
    if (const Var single = start.narrower.tightest(); single != None)
      partial.choices[single].settle(
          {std::ranges::max(start.narrower.prospectsOf(single), {}, &Prospect::most).lot});
    else
      hasRoom = growth.grow(partial, std::ranges::find_if_not(partial.choices, &Latitude::isDone) -
                                         partial.choices.begin());
  }
  return finding;
}

} // namespace

const Strategy Greedy{"greedy", selectGreedily};

} // namespace rsl::selection
