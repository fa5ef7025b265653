// Every binding, judged by the plain evaluator.
#include "planner/select/strategy.h"
#include "planner/select/subsets.h"

namespace rsl::selection {
namespace {

class Enumeration {
public:
  Enumeration(const Model& model, Partial space, Budget& budget, Incumbent& best,
              llvm::ArrayRef<std::optional<std::vector<Lots>>> groups)
      : model_(model), space_(std::move(space)), binding_(space_), budget_(budget), best_(best),
        groups_(groups), evaluator_(model.problem()), estimator_(model, budget), completion_(model, budget) {}

  bool run() {
    extend(0);
    return isWhole_;
  }

private:
  /// Returns whether to go on.
  bool extend(Var var) {
    if (var == model_.choiceCount()) {
      isWhole_ &= completion_.improve(binding_, best_, budget_.left());
      // With no objective, one binding is as good as another.
      return isWhole_ && (!best_ || model_.request().objective);
    }
    const Latitude& latitude = space_.choices[var];
    auto visit = [&](const Lots& more) {
      Latitude& chosen = binding_.choices[var];
      chosen.settle(latitude.taken);
      for (const Lot lot : more)
        chosen.take(lot);
      chosen.close();
      budget_.spend(8);
      isWhole_ &= !budget_.isSpent();
      return isWhole_ && (isRefuted(var) || extend(var + 1));
    };
    bool goesOn = true;
    if (latitude.isDone())
      goesOn = visit({});
    else if (var < groups_.size() && groups_[var])
      goesOn = llvm::all_of(*groups_[var], visit);
    else
      goesOn = forEachSubset(*latitude.open, latitude.least - std::min(latitude.least, latitude.size),
                             latitude.most - latitude.size, visit);
    evaluator_.unbind(model_.variable(var));
    binding_.choices[var] = latitude;
    return goesOn;
  }

  /// Whether the choices up to this one already share a machine, or break a condition.
  bool isRefuted(Var last) {
    if (last + 1 == model_.choiceCount())
      return false;
    // Else a full machine would be found only after every way to make the later choices.
    if (model_.choice(last).isPlace()) {
      estimator_.load(binding_);
      if (!estimator_.mayAllHold(model_.conditionsOn(last)))
        return true;
    }
    llvm::SmallVector<OfferUnit> units;
    for (const Lot lot : binding_.choices[last].taken) {
      const OfferId offer = model_.candidates(last)[lot.candidate];
      units.append(lot.units, {offer, OfferUnit::Unnumbered});
      if (!model_.choice(last).isPlace() && timesPicked(offer, last) > model_.freeUnits(offer))
        return true;
    }
    evaluator_.bind(model_.choice(last), units);
    const uint64_t before = evaluator_.steps();
    const bool isRefuted = llvm::any_of(model_.request().conditions, [&](const RequestCondition& condition) {
      return evaluator_.evaluate(*condition.expr).isRefuted();
    });
    budget_.spend(3 * (evaluator_.steps() - before));
    return isRefuted;
  }

  uint32_t timesPicked(OfferId offer, Var last) const {
    uint32_t times = 0;
    for (const Var var : llvm::seq_inclusive<Var>(0, last))
      for (const Lot lot : binding_.choices[var].taken)
        times +=
            !model_.choice(var).isPlace() && model_.candidates(var)[lot.candidate] == offer ? lot.units : 0;
    return times;
  }

  const Model& model_;
  const Partial space_;
  Partial binding_;
  Budget& budget_;
  Incumbent& best_;
  llvm::ArrayRef<std::optional<std::vector<Lots>>> groups_;
  RequestEvaluator evaluator_;
  Estimator estimator_;
  Completion completion_;
  bool isWhole_ = true;
};

Finding selectExhaustively(const Model& model, const Options& options) {
  // It is the oracle, so it gets longer than the others.
  Budget budget(options, 8);
  Finding finding;
  if (tryEveryBinding(model, Partial::of(model), budget, finding.best))
    finding.bound = finding.best.gain;
  return finding;
}

} // namespace

bool tryEveryBinding(const Model& model, Partial space, Budget& budget, Incumbent& best,
                     llvm::ArrayRef<std::optional<std::vector<Lots>>> groups) {
  return Enumeration(model, std::move(space), budget, best, groups).run();
}

const Strategy Exhaustive{"exhaustive", selectExhaustively};

} // namespace rsl::selection
