#include "planner/schedule/stretch.h"

namespace rsl {
namespace {

/// When each vertex of `quick` has to finish, if only its children mattered.
IdVector<TaskId, double> latestFinishes(const SchedulingProblem& problem, const Schedule& quick) {
  IdVector<TaskId, double> latest(problem.graph().vertexCount(), quick.makespan);
  for (const TaskId vertex : llvm::reverse(problem.graph().order())) {
    for (const Edge& child : problem.graph().children(vertex))
      latest[vertex] = std::min(latest[vertex], problem.graph().isBarrier(child.other)
                                                    ? latest[child.other]
                                                    : quick.allocations[child.other].start);
    latest[vertex] = std::max(latest[vertex], quick.allocations[vertex].finish);
  }
  return latest;
}

} // namespace

std::optional<Schedule> stretch(const SchedulingProblem& problem, const Schedule& quick,
                                const SearchOptions& options) {
  const WorkflowLimits& limits = problem.limits();
  const IdVector<TaskId, double> latest = latestFinishes(problem, quick);
  std::vector<TaskId> order = problem.graph().order();
  std::ranges::stable_sort(order, {}, [&](TaskId vertex) { return quick.allocations[vertex].start; });

  auto scheduleWith = [&](double factor) {
    ListScheduler scheduler(problem);
    return scheduler.run(order, [&](TaskId task) -> std::optional<Insertion> {
      if (task.index() % 4096 == 0 && options.mustStop())
        return std::nullopt;
      return scheduler.bestInsertion(task, problem.options(task), [&](const Insertion& insertion) {
        return std::pair(insertion.done <= factor * latest[task] ? 0 : insertion.done, insertion.cost);
      });
    });
  };

  const bool hasDeadline = limits.deadline < Unlimited;
  const int passes = problem.taskCount() > 20'000 ? 4 : 8;
  double low = 0.5;
  double high = hasDeadline ? limits.deadline / std::max(quick.makespan, 1e-300) : 64;
  std::optional<Schedule> best;
  for (int pass = 0; pass < passes && !options.mustStop(); ++pass) {
    // A deadline's own multiple is nearly right, so the first tries stay close to it.
    const double factor = hasDeadline && !(best && meetsLimits(*best, limits))
                              ? high * (1 - (0.01 * pass * pass))
                              : std::sqrt(low * high);
    std::optional<Schedule> schedule = scheduleWith(factor);
    if (!schedule)
      break;
    const bool mayGoFurther =
        hasDeadline ? schedule->makespan <= limits.deadline : schedule->cost > limits.budget;
    (mayGoFurther ? low : high) = factor;
    keepBetter(best, std::move(schedule), limits);
    if (high <= low * 1.001)
      break;
  }
  return best;
}

} // namespace rsl
