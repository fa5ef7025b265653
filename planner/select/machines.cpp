#include "planner/select/machines.h"

namespace rsl::selection {
namespace {

class Numberer {
public:
  Numberer(const RequestProblem& problem, RequestEvaluator& evaluator, Budget& budget,
           NumberingListener& listener)
      : problem_(problem), evaluator_(evaluator), budget_(budget), listener_(listener),
        readsAtStart_(evaluator.machineReads()) {}

  OfferId run(llvm::MutableArrayRef<Filling> fillings) {
    for (Filling& filling : fillings)
      for (const auto [choice, units] :
           llvm::zip(filling.selection(problem_.request, problem_.offers).choices, filling.chosen))
        (choice.isPlace() ? places_ : picks_)
            .push_back({&choice, &filling.standpoint, units,
                        choice.beside ? filling.chosen[*choice.beside].data() : nullptr});
    unnumber();
    if (numberPicks()) {
      // Offers are packed one after the other, so that one which is full ends the search at once.
      std::ranges::stable_sort(places_, {}, [](const Taker& place) { return place.units.front().offer; });
      llvm::for_each(places_, [&](const Taker& place) { addDistinctMachines(place); });
      numberPlaces(0, true);
    }
    unnumber();
    return isFound_ ? OfferId() : fullOffer_;
  }

private:
  struct Taker {
    const Choice* choice;
    const Standpoint* standpoint;
    llvm::MutableArrayRef<OfferUnit> units;
    const OfferUnit* beside;
  };
  struct Machines {
    /// Those that a place may use and that are not like the rest: picked, placed on, or where a place was.
    std::map<uint32_t, ChangedAttributes> distinct;
    uint32_t nextUnused = 0;
  };

  /// Whether another numbering could have another outcome.
  bool doNumbersMatter() const { return hasDeferred_ || evaluator_.machineReads() != readsAtStart_; }

  void rebind(const Taker& taker) {
    if (llvm::any_of(taker.units, [&](OfferUnit unit) { return problem_.offers.unitsOf(unit.offer) > 1; }))
      evaluator_.bind(*taker.choice, taker.units);
  }

  void unnumber() {
    for (const Taker& taker : llvm::concat<Taker>(picks_, places_)) {
      bool hadNumbers = false;
      for (OfferUnit& unit : taker.units)
        hadNumbers |= std::exchange(unit.machine, OfferUnit::Unnumbered) != OfferUnit::Unnumbered;
      if (hadNumbers)
        rebind(taker);
    }
  }

  std::optional<uint32_t> takeUnused(OfferId offer) {
    Machines& machines = machines_[offer];
    while (problem_.holdings.find({offer, machines.nextUnused}) ||
           machines.distinct.contains(machines.nextUnused))
      ++machines.nextUnused;
    if (machines.nextUnused >= problem_.offers.unitsOf(offer))
      return std::nullopt;
    machines.distinct[machines.nextUnused];
    return machines.nextUnused++;
  }

  /// Where `taker` was, if that is a free machine of the offer that it has now.
  std::optional<uint32_t> takePrevious(const Taker& taker) {
    const std::optional<OfferUnit> was = taker.choice->previous;
    if (!was || was->offer != taker.units.front().offer ||
        was->machine >= problem_.offers.unitsOf(was->offer) || problem_.holdings.find(*was) ||
        !machines_[was->offer].distinct.try_emplace(was->machine).second)
      return std::nullopt;
    return was->machine;
  }

  bool numberPicks() {
    for (const Taker& pick : picks_)
      if (const std::optional<uint32_t> machine = takePrevious(pick))
        pick.units.front().machine = *machine;
    for (const Taker& pick : picks_) {
      for (OfferUnit& unit : pick.units) {
        if (unit.machine == OfferUnit::Unnumbered)
          unit.machine = takeUnused(unit.offer).value_or(OfferUnit::Unnumbered);
        if (unit.machine == OfferUnit::Unnumbered) {
          fullOffer_ = unit.offer;
          return false;
        }
      }
      rebind(pick);
    }
    return true;
  }

  void addDistinctMachines(const Taker& place) {
    takePrevious(place);
    for (const auto& [unit, held] : problem_.holdings.heldOf(place.units.front().offer))
      if (!held.isPicked)
        machines_[unit.offer].distinct.try_emplace(unit.machine, held.changed);
  }

  /// These three return whether to go on. `isTesting` is false once a place could not be tested.
  bool numberPlaces(size_t index, bool isTesting) {
    if (index == places_.size()) {
      isFound_ = true;
      return listener_.onNumbered(isTesting) && doNumbersMatter();
    }
    const Taker& place = places_[index];
    const OfferId offer = place.units.front().offer;
    const bool goesOn =
        place.beside ? place.beside->offer != offer || tryMachine(place.beside->machine, index, isTesting)
                     : tryMachines(index, isTesting);
    if (!goesOn)
      return false;
    fullOffer_ = offer;
    place.units.front().machine = OfferUnit::Unnumbered;
    rebind(place);
    return doNumbersMatter() || (index > 0 && places_[index - 1].units.front().offer == offer);
  }

  bool tryMachines(size_t index, bool isTesting) {
    const OfferId offer = places_[index].units.front().offer;
    Machines& machines = machines_[offer];
    for (const uint32_t machine : llvm::to_vector(llvm::make_first_range(machines.distinct)))
      if (!tryMachine(machine, index, isTesting))
        return false;
    // Unused machines are alike, so one of them stands for all.
    const std::optional<uint32_t> unused = takeUnused(offer);
    if (!unused)
      return true;
    const bool goesOn = tryMachine(*unused, index, isTesting);
    machines.distinct.erase(machines.nextUnused = *unused);
    return goesOn;
  }

  bool tryMachine(uint32_t machine, size_t index, bool isTesting) {
    const Taker& place = places_[index];
    const OfferId offer = place.units.front().offer;
    budget_.spend(40);
    if (budget_.isSpent()) {
      fullOffer_ = offer;
      return false;
    }
    place.units.front().machine = machine;
    rebind(place);
    ChangedAttributes& state = machines_[offer].distinct[machine];
    const ChangedAttributes before = state;
    const uint64_t unsettled = evaluator_.unsettledReads();
    const bool fits = !isTesting || !evaluator_.place(*place.choice, *place.standpoint, state);
    const bool isDeferred = evaluator_.unsettledReads() != unsettled;
    hasDeferred_ |= isDeferred;
    const bool isWorthIt = (fits || isDeferred) && (!doNumbersMatter() || listener_.isPromising());
    const bool goesOn = !isWorthIt || numberPlaces(index + 1, isTesting && !isDeferred);
    state = before;
    return goesOn;
  }

  const RequestProblem& problem_;
  RequestEvaluator& evaluator_;
  Budget& budget_;
  NumberingListener& listener_;

  llvm::SmallVector<Taker, 8> picks_;
  llvm::SmallVector<Taker, 8> places_;
  std::map<OfferId, Machines> machines_;
  const uint64_t readsAtStart_;
  bool hasDeferred_ = false;
  bool isFound_ = false;
  OfferId fullOffer_;
};

} // namespace

OfferId forEachNumbering(llvm::MutableArrayRef<Filling> fillings, const RequestProblem& problem,
                         RequestEvaluator& evaluator, Budget& budget, NumberingListener& listener) {
  return Numberer(problem, evaluator, budget, listener).run(fillings);
}

bool doPlacesFit(llvm::ArrayRef<Filling> fillings, const RequestProblem& problem,
                 RequestEvaluator& evaluator) {
  std::map<OfferUnit, Holdings::Machine> machines = problem.holdings.machines;
  for (const Filling& filling : fillings)
    for (const auto [choice, units] :
         llvm::zip(filling.selection(problem.request, problem.offers).choices, filling.chosen))
      if (choice.isPlace() && evaluator.place(choice, filling.standpoint, machines[units.front()].changed))
        return false;
  return true;
}

bool allPass(llvm::ArrayRef<Filling> fillings, const RequestProblem& problem, RequestEvaluator& evaluator,
             bool (Evaluation::*test)() const) {
  for (const Filling& filling : fillings) {
    const Selection& selection = filling.selection(problem.request, problem.offers);
    for (const RequestCondition& condition : selection.conditions)
      if (!(evaluator.evaluate(*condition.expr, filling.standpoint).*test)())
        return false;
    for (const auto [choice, units] : llvm::zip(selection.choices, filling.chosen))
      for (const OfferUnit unit : units)
        if (!(evaluator.policyOf(unit.offer, choice, filling.standpoint.owner).*test)())
          return false;
  }
  return true;
}

} // namespace rsl::selection
