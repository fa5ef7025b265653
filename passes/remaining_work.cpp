#include "passes/remaining_work.h"

#include "ir/model/data_flow.h"

namespace rsl {
namespace {

void turnOutputsIntoInputs(Workflow& workflow, const IdVector<TaskId, bool>& isRemoved) {
  auto leave = [&](File& file, double size) {
    file.isWritten = false;
    file.size = file.size > 0 ? file.size : size;
  };
  const DataFlow flow(workflow);
  for (const TaskId task : workflow.tasks.ids()) {
    if (isRemoved[task]) {
      for (const Output& output : workflow.outputs[task])
        leave(workflow.files[output.file], output.size);
      continue;
    }
    for (const OutputRef read : flow.readBy(task))
      if (const File& written = workflow.files[flow[read].file]; isRemoved[read.task] && written.isDirectory)
        for (const FileId input : workflow.inputs[task])
          if (isInside(workflow.files[input].path, written.path))
            leave(workflow.files[input], flow[read].size);
  }
}

} // namespace

IdVector<TaskId, bool> findReplicatedTasks(const Workflow& workflow) {
  const TaskGraph& graph = workflow.graph;
  IdVector<TaskId, bool> isSpared(graph.vertexCount());
  auto hasReplica = [&](const Output& output) { return !workflow.files[output.file].replicas.empty(); };
  if (llvm::none_of(workflow.outputs.all(), hasReplica))
    return isSpared;

  // A replica is fetched for those who name its very path, and not for a directory around it or a file in it.
  const DataFlow flow(workflow);
  IdVector<TaskId, bool> isReadIndirectly(graph.taskCount());
  for (const TaskId task : workflow.tasks.ids()) {
    std::vector<FileId> inputs = workflow.inputs[task];
    llvm::sort(inputs);
    for (const OutputRef read : flow.readBy(task))
      if (!std::ranges::binary_search(inputs, flow[read].file))
        isReadIndirectly[read.task] = true;
  }

  for (const TaskId vertex : llvm::reverse(graph.order())) {
    const bool childrenAreSpared = llvm::all_of(
        graph.children(vertex), [&](const Edge& child) -> bool { return isSpared[child.other]; });
    if (graph.isBarrier(vertex)) {
      isSpared[vertex] = childrenAreSpared;
      continue;
    }
    auto isNotNeeded = [&](const Output& output) {
      return childrenAreSpared ? hasReplica(output) || workflow.files[output.file].isRead
                               : hasReplica(output) && !isReadIndirectly[vertex];
    };
    isSpared[vertex] =
        !workflow.outputs[vertex].empty() && llvm::all_of(workflow.outputs[vertex], isNotNeeded);
  }
  return isSpared;
}

void removeTasks(Workflow& workflow, const IdVector<TaskId, bool>& isRemoved) {
  turnOutputsIntoInputs(workflow, isRemoved);
  dropVertices(workflow, isRemoved);
}

IdVector<TaskId, TaskId> dropVertices(Workflow& workflow, const IdVector<TaskId, bool>& isRemoved) {
  const TaskGraph& graph = workflow.graph;
  Workflow kept;
  IdVector<TaskId, TaskId> renumbered(graph.vertexCount());
  IdVector<TaskId, TaskId> original;
  for (const TaskId vertex : renumbered.ids()) {
    auto stays = [&](const Edge& edge) { return graph.isBarrier(edge.other) || !isRemoved[edge.other]; };
    if (graph.isBarrier(vertex)
            ? llvm::none_of(graph.parents(vertex), stays) || llvm::none_of(graph.children(vertex), stays)
            : isRemoved[vertex])
      continue;
    renumbered[vertex] = original.add(vertex);
    if (graph.isBarrier(vertex))
      continue;
    kept.tasks.add(workflow.tasks[vertex]);
    kept.inputs.add(workflow.inputs[vertex]);
    kept.outputs.add(workflow.outputs[vertex]);
    kept.tools.add(workflow.tools[vertex]);
  }
  std::vector<Dependency> dependencies;
  for (const TaskId vertex : renumbered.ids())
    for (const Edge& parent : graph.parents(vertex))
      if (renumbered[vertex] && renumbered[parent.other])
        dependencies.push_back({renumbered[parent.other], renumbered[vertex], parent.bytes});

  workflow.graph = std::get<TaskGraph>(
      TaskGraph::build(kept.tasks.size(), original.size() - kept.tasks.size(), std::move(dependencies)));
  workflow.tasks = std::move(kept.tasks);
  workflow.inputs = std::move(kept.inputs);
  workflow.outputs = std::move(kept.outputs);
  workflow.tools = std::move(kept.tools);
  workflow.assumedCount = std::min<size_t>(
      workflow.assumedCount,
      llvm::count_if(workflow.tasks, [](const Task& task) { return task.work == Workflow::AssumedWork; }));
  return original;
}

} // namespace rsl
