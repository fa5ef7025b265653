#include "backends/request_backend.h"

#include <llvm/ADT/StringMap.h>

namespace rsl {
namespace {

/// An input is fed by a component that implements its interface: the only one, or of several the one that
/// has a connection to it, or else from it.
void feedInputs(std::vector<Workload>& workloads, const std::set<std::pair<size_t, size_t>>& connections) {
  for (const auto [own, workload] : llvm::enumerate(workloads)) {
    for (const Launch::Input& input : workload.launch->inputs) {
      std::vector<size_t> providers;
      for (const auto [index, other] : llvm::enumerate(workloads))
        if (index != own && llvm::is_contained(other.launch->outputs, input.interface))
          providers.push_back(index);
      const size_t reader = own;
      auto found =
          llvm::find_if(providers, [&](size_t each) { return connections.contains({each, reader}); });
      if (found == providers.end())
        found = llvm::find_if(providers, [&](size_t each) {
          return providers.size() == 1 || connections.contains({reader, each});
        });
      if (found != providers.end())
        workload.inputs.push_back({input.port, *found});
    }
  }
}

} // namespace

std::vector<Workload> workloadsOf(const PlannedRequest& planned, Evaluator& evaluator) {
  std::vector<Workload> workloads;
  llvm::StringMap<size_t> positions;
  planned.forEachChoice([&](const std::string& name, const Choice& choice, llvm::ArrayRef<OfferUnit> units) {
    const Node* node = choice.isPlace() ? planned.offers.nodeOf(units.front().offer) : nullptr;
    if (!node)
      return;
    positions[name] = workloads.size();
    Workload& workload =
        workloads.emplace_back(Workload{name, choice.component, &choice.launch, node, choice.origin});
    for (const PlaceEffect& effect : choice.effects)
      workload.take(effect.attribute, *effect.value,
                    [&](const Expr& amount) { return evaluator.evaluate(amount, nullptr); });
  });
  std::set<std::pair<size_t, size_t>> connections;
  planned.forEachPath([&](const std::string& from, const std::string& to, const PlannedPath& /*path*/) {
    if (positions.contains(from) && positions.contains(to)) {
      connections.emplace(positions[from], positions[to]);
      workloads[positions[from]].peers.push_back(positions[to]);
      workloads[positions[to]].peers.push_back(positions[from]);
    }
  });
  feedInputs(workloads, connections);
  return workloads;
}

} // namespace rsl
