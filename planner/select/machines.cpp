#include "planner/select/machines.h"

namespace rsl::selection {
namespace {

/// The machines of one offer, and the places that go on them.
struct Packing {
  struct Place {
    const Choice* choice;
    const Standpoint* standpoint;
    OfferUnit* unit;
    const OfferUnit* beside;
  };

  std::vector<Place> places;
  /// Those that are picked or placed on, here or by earlier requests, and that a place may use.
  std::map<uint32_t, ChangedAttributes> inUse;
  uint32_t nextUnused = 0;
};

class Packer {
public:
  Packer(const RequestProblem& problem, RequestEvaluator& evaluator, Budget& budget)
      : problem_(problem), evaluator_(evaluator), budget_(budget) {}

  /// The first machine from `packing.nextUnused` on that nothing holds.
  std::optional<uint32_t> takeUnused(OfferId offer, Packing& packing) const {
    while (problem_.holdings.find({offer, packing.nextUnused}))
      ++packing.nextUnused;
    if (packing.nextUnused >= problem_.offers.unitsOf(offer))
      return std::nullopt;
    packing.inUse[packing.nextUnused];
    return packing.nextUnused++;
  }

  bool pack(OfferId offer, Packing& packing, size_t index) {
    if (index == packing.places.size())
      return true;
    const Packing::Place& place = packing.places[index];
    if (place.beside)
      return place.beside->offer == offer && packOn(place.beside->machine, offer, packing, index);
    for (const uint32_t machine : llvm::to_vector(llvm::make_first_range(packing.inUse)))
      if (packOn(machine, offer, packing, index))
        return true;
    // Unused machines are alike, so one of them stands for all.
    const std::optional<uint32_t> unused = takeUnused(offer, packing);
    if (!unused || packOn(*unused, offer, packing, index))
      return unused.has_value();
    packing.inUse.erase(packing.nextUnused = *unused);
    return false;
  }

private:
  bool packOn(uint32_t machine, OfferId offer, Packing& packing, size_t index) {
    const Packing::Place& place = packing.places[index];
    const ChangedAttributes before = packing.inUse[machine];
    budget_.spend(40);
    if (budget_.isSpent() || evaluator_.place(*place.choice, *place.standpoint, packing.inUse[machine]))
      return false;
    place.unit->machine = machine;
    if (pack(offer, packing, index + 1))
      return true;
    packing.inUse[machine] = before;
    return false;
  }

  const RequestProblem& problem_;
  RequestEvaluator& evaluator_;
  Budget& budget_;
};

} // namespace

OfferId assignMachines(llvm::MutableArrayRef<Filling> fillings, const RequestProblem& problem,
                       RequestEvaluator& evaluator, Budget& budget) {
  Packer packer(problem, evaluator, budget);
  std::map<OfferId, Packing> packings;
  for (Filling& filling : fillings) {
    for (const auto [choice, units] :
         llvm::zip(filling.selection(problem.request, problem.offers).choices, filling.chosen)) {
      for (OfferUnit& unit : units) {
        Packing& packing = packings[unit.offer];
        if (choice.isPlace())
          packing.places.push_back({&choice, &filling.standpoint, &unit,
                                    choice.beside ? filling.chosen[*choice.beside].data() : nullptr});
        else if (const std::optional<uint32_t> machine = packer.takeUnused(unit.offer, packing))
          unit.machine = *machine;
        else
          return unit.offer;
      }
    }
  }
  for (auto& [offer, packing] : packings) {
    if (packing.places.empty())
      continue;
    for (const auto& [unit, held] : problem.holdings.heldOf(offer))
      if (!held.isPicked)
        packing.inUse[unit.machine] = held.changed;
    if (!packer.pack(offer, packing, 0))
      return offer;
  }
  return {};
}

} // namespace rsl::selection
