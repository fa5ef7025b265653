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
    llvm::for_each(llvm::concat<Taker>(picks_, places_),
                   [&](const Taker& taker) { addDistinctMachines(taker); });
    if (numberPicks()) {
      // Offers are packed one after the other, so that one which is full ends the search at once.
      llvm::append_range(steps_, places_);
      std::ranges::stable_sort(steps_, {}, [](const Taker& taker) { return taker.unit().offer; });
      numberFrom(0, true);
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
    /// The one of the `units` that a step of the search is about.
    size_t member = 0;

    OfferUnit& unit() const { return units[member]; }
  };
  struct Machines {
    /// Those that a place may use and that are not like the rest: picked, placed on, or where a place was.
    std::map<uint32_t, ChangedAttributes> distinct;
    uint32_t nextUnused = 0;
    /// Those of them where something was, and that a pick may still take.
    std::set<uint32_t> homes;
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

  void addDistinctMachines(const Taker& taker) {
    if (const std::optional<OfferUnit> was = taker.choice->previous;
        was && was->offer == taker.unit().offer && was->machine < problem_.offers.unitsOf(was->offer) &&
        !problem_.holdings.find(*was)) {
      machines_[was->offer].distinct[was->machine];
      machines_[was->offer].homes.insert(was->machine);
    }
    if (taker.choice->isPlace())
      for (const auto& [unit, held] : problem_.holdings.heldOf(taker.unit().offer))
        if (!held.isPicked)
          machines_[unit.offer].distinct.try_emplace(unit.machine, held.changed);
  }

  /// Any unused machine will do for a pick, unless its offer has homes. Then the search chooses, for as many
  /// members as there are of those.
  bool numberPicks() {
    for (Taker pick : picks_) {
      size_t searched = 0;
      for (pick.member = 0; pick.member < pick.units.size(); ++pick.member) {
        const OfferId offer = pick.unit().offer;
        const size_t homes = machines_[offer].homes.size();
        searched = pick.member > 0 && pick.units[pick.member - 1].offer == offer ? searched : 0;
        if (searched++ < homes) {
          steps_.push_back(pick);
        } else if (const std::optional<uint32_t> machine = takeUnused(offer)) {
          pick.unit().machine = *machine;
        } else {
          fullOffer_ = offer;
          return false;
        }
      }
      rebind(pick);
    }
    return true;
  }

  /// These three return whether to go on. `isTesting` is false once a place could not be tested.
  bool numberFrom(size_t index, bool isTesting) {
    if (index == steps_.size()) {
      isFound_ = true;
      return listener_.onNumbered(isTesting) && doNumbersMatter();
    }
    const Taker& taker = steps_[index];
    const OfferId offer = taker.unit().offer;
    const bool goesOn =
        taker.beside ? taker.beside->offer != offer || tryMachine(taker.beside->machine, index, isTesting)
                     : tryMachines(index, isTesting);
    if (!goesOn)
      return false;
    fullOffer_ = offer;
    taker.unit().machine = OfferUnit::Unnumbered;
    rebind(taker);
    return doNumbersMatter() || (index > 0 && steps_[index - 1].unit().offer == offer);
  }

  bool tryMachines(size_t index, bool isTesting) {
    const Taker& taker = steps_[index];
    const OfferId offer = taker.unit().offer;
    Machines& machines = machines_[offer];
    const bool isPlace = taker.choice->isPlace();
    auto choice = isPlace ? llvm::to_vector<8>(llvm::make_first_range(machines.distinct))
                          : llvm::to_vector<8>(machines.homes);
    std::ranges::stable_partition(
        choice, [&](uint32_t machine) { return taker.choice->previous == OfferUnit{offer, machine}; });
    for (const uint32_t machine : choice) {
      const bool takesHome = !isPlace && machines.homes.erase(machine) > 0;
      if (!tryMachine(machine, index, isTesting))
        return false;
      if (takesHome)
        machines.homes.insert(machine);
    }
    // Unused machines are alike, so one of them stands for all.
    const std::optional<uint32_t> unused = takeUnused(offer);
    if (!unused)
      return true;
    const bool goesOn = tryMachine(*unused, index, isTesting);
    machines.distinct.erase(machines.nextUnused = *unused);
    return goesOn;
  }

  bool tryMachine(uint32_t machine, size_t index, bool isTesting) {
    const Taker& taker = steps_[index];
    const OfferId offer = taker.unit().offer;
    budget_.spend(40);
    if (budget_.isSpent()) {
      fullOffer_ = offer;
      return false;
    }
    taker.unit().machine = machine;
    rebind(taker);
    ChangedAttributes& state = machines_[offer].distinct[machine];
    const ChangedAttributes before = state;
    const uint64_t unsettled = evaluator_.unsettledReads();
    const bool fits = !isTesting || !evaluator_.place(*taker.choice, *taker.standpoint, state);
    const bool isDeferred = evaluator_.unsettledReads() != unsettled;
    hasDeferred_ |= isDeferred;
    const bool isWorthIt = (fits || isDeferred) && (!doNumbersMatter() || listener_.isPromising());
    const bool goesOn = !isWorthIt || numberFrom(index + 1, isTesting && !isDeferred);
    state = before;
    return goesOn;
  }

  const RequestProblem& problem_;
  RequestEvaluator& evaluator_;
  Budget& budget_;
  NumberingListener& listener_;

  llvm::SmallVector<Taker, 8> picks_;
  llvm::SmallVector<Taker, 8> places_;
  /// What the search numbers, in its order.
  llvm::SmallVector<Taker, 8> steps_;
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
