#include "tools/runner/forecast.h"

#include <algorithm>

namespace rsl {

Forecast forecastFinish(const RunState& state, double now) {
  double delivered = 0;
  // When the planned number of running tasks changes, and by how much.
  std::vector<std::pair<double, int>> steps;
  for (const RunTask& task : state.tasks) {
    if (task.stage == TaskStage::NotChosen || task.stage == TaskStage::UpToDate)
      continue;
    const double planned = task.plannedFinish - task.plannedStart;
    // Nothing tells how far a running task is, so it is taken to be on time until it is nearly overdue.
    constexpr double MostOfRunning = 0.9;
    if (task.stage == TaskStage::Running)
      delivered += std::clamp(now - task.started, 0.0, MostOfRunning * planned);
    else if (task.isFinished() || task.stage == TaskStage::Failed)
      delivered += planned;
    steps.emplace_back(task.plannedStart, 1);
    steps.emplace_back(task.plannedFinish, -1);
  }
  llvm::sort(steps);

  // A resumed run skips the stretches of the plan before its first task. A whole one has its first wait.
  const bool isWhole = steps.size() == 2 * state.tasks.size();
  const double origin = steps.empty() || isWhole ? 0 : steps.front().first;
  const double total = steps.empty() ? 0 : steps.back().first - origin;
  const double elapsed = std::max(0.0, now - state.began);
  if (delivered <= 0)
    return {1, total - std::min(elapsed, steps.empty() ? 0 : steps.front().first - origin)};

  double reached = origin;
  int running = 0;
  for (const auto& [time, change] : steps) {
    const double work = running * (time - reached);
    if (running > 0 && work >= delivered) {
      reached += delivered / running;
      break;
    }
    delivered -= work;
    reached = time;
    running += change;
  }
  const double pace = elapsed > 0 ? (reached - origin) / elapsed : 1;
  return {pace, (total - (reached - origin)) / pace};
}

} // namespace rsl
