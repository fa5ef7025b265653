#include "ir/plan/temporary_data.h"

#include "ir/model/data_flow.h"

namespace rsl {

double peakTemporaryBytes(const WorkflowPlan& plan, const Workflow& workflow) {
  auto counts = [](const Output& output) { return output.temporary && output.size > 0; };
  if (llvm::none_of(workflow.outputs.all(), counts))
    return 0;
  const DataFlow flow(workflow);
  std::vector<double> lastRead(workflow.outputs.all().size());
  for (const TaskId task : workflow.tasks.ids())
    for (const OutputRef read : flow.readBy(task))
      lastRead[flow.indexOf(read)] = std::max(lastRead[flow.indexOf(read)], plan.tasks[task].finish);

  std::vector<std::pair<double, double>> changes;
  for (const TaskId task : plan.placedTasks()) {
    for (const auto [position, output] : llvm::enumerate(workflow.outputs[task])) {
      if (!counts(output))
        continue;
      changes.emplace_back(plan.tasks[task].start, output.size);
      changes.emplace_back(
          std::max(plan.tasks[task].finish, lastRead[flow.indexOf({task, static_cast<uint32_t>(position)})]),
          -output.size);
    }
  }
  return peakOf(changes);
}

double peakOf(std::vector<std::pair<double, double>>& changes) {
  llvm::sort(changes);
  double held = 0;
  double peak = 0;
  for (const auto [index, change] : llvm::enumerate(changes)) {
    held += change.second;
    if (index + 1 == changes.size() || clearlyLess(change.first, changes[index + 1].first))
      peak = std::max(peak, held);
  }
  return peak;
}

} // namespace rsl
