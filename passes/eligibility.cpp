#include "passes/eligibility.h"

#include <map>

namespace rsl {
namespace {

/// Equal for two nodes exactly when a schedule could swap their machines.
std::vector<double> signatureOf(NodeId id, const Node& node, const Network& network,
                                llvm::ArrayRef<Fit> fits) {
  std::vector<double> signature{node.cpus,
                                node.memory,
                                node.gpus,
                                node.price,
                                node.gpuPrice,
                                node.wait,
                                node.maxRuntime,
                                network.isFlat() ? -1.0 : node.zone.index(),
                                node.busy.empty() ? -1.0 : id.index()};
  for (const Fit& fit : fits)
    signature.insert(signature.end(), {fit.admitted() ? fit.fixedTime : -1, fit.admitted() ? fit.speed : -1});
  return signature;
}

} // namespace

Eligibility::Eligibility(const Workflow& workflow, const Network& network, Environment& environment)
    : taskClasses_(workflow.classes.size()) {
  Admission admission(environment, network);
  std::map<std::vector<double>, NodeClassId> known;
  std::vector<Fit> fits;
  for (const NodeId id : network.pool().nodes().ids()) {
    const Node& node = network.pool().nodes()[id];
    fits.clear();
    for (const TaskClass& tasks : workflow.classes)
      fits.push_back(admission.fit(tasks, node));
    if (llvm::none_of(fits, std::mem_fn(&Fit::admitted)))
      continue;

    NodeClassId& classId = known[signatureOf(id, node, network, fits)];
    if (!classId || nodeClasses_[classId].machines > std::numeric_limits<int32_t>::max()) {
      classId = nodeClasses_.add({&node, {}, {}, 0});
      llvm::append_range(fits_, fits);
    }
    NodeClass& nodes = nodeClasses_[classId];
    nodes.members.push_back(id);
    nodes.firstMachines.push_back(std::exchange(nodes.machines, nodes.machines + node.count));
  }

  std::vector<NodeClassId> admitting;
  for (const TaskClassId tasks : workflow.classes.ids()) {
    admitting.clear();
    llvm::copy_if(nodeClasses_.ids(), std::back_inserter(admitting),
                  [&](NodeClassId nodes) { return fit(tasks, nodes).admitted(); });
    admitting_.add(admitting);
  }
}

bool reportUnplaceable(const Workflow& workflow, const Network& network, const Eligibility& eligibility,
                       Environment& environment, Diagnostics& diagnostics) {
  constexpr size_t MostNodesShown = 5;
  Admission admission(environment, network);
  bool found = false;
  for (const Task& task : workflow.tasks) {
    if (llvm::any_of(eligibility.admitting(task.taskClass),
                     [&](NodeClassId nodes) { return eligibility.runtime(task, nodes) < Unlimited; }))
      continue;
    found = true;
    if (diagnostics.hasReported(Code::FitsNowhere, task.origin))
      continue;

    const auto& nodes = network.pool().nodes();
    const TaskClass& tasks = workflow.classes[task.taskClass];
    Diagnostic& diagnostic =
        diagnostics.report(Code::FitsNowhere, task.origin, "no node can run '{}'", task.name);
    for (const NodeId id : idsBelow<NodeId>(std::min(nodes.size(), MostNodesShown))) {
      const Fit fit = admission.fit(tasks, nodes[id]);
      diagnostic.note({}, fmt::format("on '{}', {}", nodes[id].name,
                                      fit.admitted() ? fmt::format("it takes {}, and the limit is {}",
                                                                   formatDuration(fit.runtime(task.work)),
                                                                   formatDuration(nodes[id].maxRuntime))
                                                     : describeRefusal(fit, tasks, nodes[id])));
    }
    if (nodes.size() > MostNodesShown)
      diagnostic.note({},
                      fmt::format("{} refuse it too", counted(nodes.size() - MostNodesShown, "more node")));
  }
  return found;
}

} // namespace rsl
