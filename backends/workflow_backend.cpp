#include "backends/workflow_backend.h"

#include "ir/model/staging.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace rsl {

void emitForEngine(llvm::StringRef engine, const PlannedWorkflow& planned, OutputFolder& folder) {
  if (engine == "make")
    emitMake(planned, folder);
  else if (engine == "slurm")
    emitSlurm(planned, folder);
  else
    emitHTCondor(planned, folder);
}

std::vector<TaskId> tasksByStart(const WorkflowPlan& plan) {
  std::vector<std::pair<double, TaskId>> starts;
  starts.reserve(plan.tasks.size());
  for (const TaskId task : plan.tasks.ids())
    starts.emplace_back(plan.tasks[task].start, task);
  llvm::sort(starts);
  const auto tasks = llvm::make_second_range(starts);
  return {tasks.begin(), tasks.end()};
}

std::vector<TaskId> plannedCriticalPath(const WorkflowPlan& plan, const Workflow& workflow,
                                        const Network& network) {
  const TaskGraph& graph = workflow.graph;
  auto zoneOf = [&](TaskId task) { return network.pool().nodes()[plan.tasks[task].node].zone; };
  IdVector<TaskId, double> finish(graph.vertexCount());
  IdVector<TaskId, TaskId> waitsFor(graph.vertexCount());
  TaskId last;
  double end = 0;
  for (const TaskId vertex : graph.order()) {
    double ready = 0;
    for (const Edge& parent : graph.parents(vertex)) {
      const double arrival =
          finish[parent.other] +
          (parent.bytes > 0 ? network.transfer(zoneOf(parent.other), zoneOf(vertex), parent.bytes).time : 0);
      if (!waitsFor[vertex] || arrival > ready)
        std::tie(waitsFor[vertex], ready) = std::pair(parent.other, arrival);
    }
    finish[vertex] = graph.isBarrier(vertex) ? ready : plan.tasks[vertex].finish;
    if (graph.isBarrier(vertex))
      continue;
    if (const double done = finish[vertex] + stageOut(workflow, network, vertex, zoneOf(vertex)).time;
        done >= end)
      std::tie(last, end) = std::pair(vertex, done);
  }

  std::vector<TaskId> path;
  for (; last; last = waitsFor[last])
    if (!graph.isBarrier(last))
      path.push_back(last);
  std::ranges::reverse(path);
  return path;
}

std::vector<NodeUse> findNodeUses(const WorkflowPlan& plan, const Workflow& workflow, const Pool& pool) {
  std::vector<NodeUse> uses(pool.nodes().size());
  for (const TaskId task : workflow.tasks.ids()) {
    const Placement& placed = plan.tasks[task];
    const Demand& demand = workflow.classOf(task).demand();
    const Node& node = pool.nodes()[placed.node];
    NodeUse& use = uses[placed.node.index()];
    use.node = placed.node;
    ++use.tasks;
    use.machines.insert(placed.machine);
    use.coreSeconds += (placed.finish - placed.start) * demand.cpus;
    use.cost += (placed.finish - placed.start) * ((demand.cpus * node.price) + (demand.gpus * node.gpuPrice));
  }
  std::erase_if(uses, [](const NodeUse& use) { return use.tasks == 0; });
  std::ranges::stable_sort(uses, std::greater(), &NodeUse::coreSeconds);
  return uses;
}

std::string safeName(llvm::StringRef name) {
  constexpr size_t Longest = 100;
  std::string safe;
  for (const char c : name.take_front(Longest)) {
    if (llvm::isAlnum(c) || c == '_' || (c == '-' && !safe.empty()))
      safe += c;
    else if (c != ']')
      safe += '_';
  }
  return safe.empty() ? "_" : safe;
}

std::string dagNodeName(llvm::StringRef firstTask, uint32_t number) {
  return safeName(firstTask) + '-' + fmt::format_int(number).c_str();
}

} // namespace rsl
