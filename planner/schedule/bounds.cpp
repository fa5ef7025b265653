#include "planner/schedule/bounds.h"

#include "passes/critical_path.h"

namespace rsl {

double makespanBound(const SchedulingProblem& problem) {
  double cores = 0;
  for (const NodeClass& site : problem.sites())
    cores += site.node->cpus * site.machines;
  const CriticalPath path = findCriticalPath(problem.workflow(), problem.eligibility());
  double coreSeconds = 0;
  for (const TaskId task : problem.workflow().tasks.ids())
    coreSeconds += path.duration[task] * problem.demand(task).cpus;
  return std::max(path.length, cores > 0 ? coreSeconds / cores : 0);
}

double costBound(const SchedulingProblem& problem) {
  double total = 0;
  for (const TaskId task : problem.workflow().tasks.ids()) {
    double least = Unlimited;
    for (const SiteId site : problem.options(task))
      least = std::min(least, problem.ownCost(task, site));
    total += least;
  }
  return total;
}

} // namespace rsl
