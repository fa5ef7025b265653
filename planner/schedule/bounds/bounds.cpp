#include "planner/schedule/bounds.h"

#include "planner/schedule/chain_times.h"
#include "planner/schedule/relaxation.h"

namespace rsl {
namespace {

/// The time that all the cores need for all the work. It holds for any weights on the sites' cores.
double timeForAllWork(const SchedulingProblem& problem, const IdVector<SiteId, double>& weights) {
  double capacity = 0;
  for (const SiteId site : weights.ids())
    capacity += weights[site] * problem.node(site).cpus * problem.sites()[site].machines;
  double work = 0;
  for (const TaskId task : problem.workflow().tasks.ids()) {
    double least = Unlimited;
    for (const SiteId site : problem.options(task))
      least = std::min(least, weights[site] * problem.runtime(task, site));
    work += least * problem.needs(task)[Cores];
  }
  return capacity > 0 ? work / capacity : 0;
}

double leastCost(const SchedulingProblem& problem) {
  double total = problem.fixedCost();
  for (const TaskId task : problem.workflow().tasks.ids()) {
    double least = Unlimited;
    for (const SiteId site : problem.options(task))
      least = std::min(least, problem.ownCost(task, site));
    total += least;
  }
  return total;
}

double leastTime(const SchedulingProblem& problem) {
  // Weights in proportion to speed make every site as good as another, where that can be.
  IdVector<SiteId, double> speeds;
  for (const NodeClass& site : problem.sites())
    speeds.add(site.node->speed > 0 ? site.node->speed : 1);
  return std::max({problem.fixedTime(), findLongestChain(problem).time, timeForAllWork(problem, speeds),
                   timeForAllWork(problem, IdVector<SiteId, double>(speeds.size(), 1))});
}

/// The longest time for which it finds `isRuledOut` to hold, by doubling and then bisection.
double longestRuledOut(double tooShort, const SearchOptions& options,
                       llvm::function_ref<bool(double)> isRuledOut) {
  constexpr int Steps = 11;
  constexpr double FirstStep = 1.002;
  if (!isRuledOut(FirstStep * tooShort))
    return tooShort;
  tooShort *= FirstStep;
  double enough = Unlimited;
  for (int step = 0; step < Steps && !options.mustStop(); ++step) {
    const double time = enough == Unlimited ? 2 * tooShort : (tooShort + enough) / 2;
    (isRuledOut(time) ? tooShort : enough) = time;
  }
  return tooShort;
}

size_t entriesOf(const SchedulingProblem& problem) { return problem.taskCount() * problem.sites().size(); }

} // namespace

// It is traced back by the parent that finishes latest.
LongestChain findLongestChain(const SchedulingProblem& problem) {
  const TaskGraph& graph = problem.graph();
  const ChainTimes before(problem, ChainTimes::Side::Before);
  LongestChain chain;
  TaskId vertex;
  for (const TaskId task : graph.order()) {
    if (graph.isBarrier(task))
      continue;
    double done = Unlimited;
    for (const SiteId site : problem.options(task))
      done = std::min(done, before.through(task, site) + problem.stageOut(task, site).time);
    if (done >= chain.time)
      std::tie(chain.time, vertex) = std::pair(done, task);
  }
  while (vertex) {
    if (!graph.isBarrier(vertex))
      chain.steps.push_back({vertex, before.through(vertex)});
    auto finishOf = [&](const Edge& parent) { return before.through(parent.other); };
    vertex = graph.parents(vertex).empty() ? TaskId()
                                           : std::ranges::max(graph.parents(vertex), {}, finishOf).other;
  }
  std::ranges::reverse(chain.steps);
  return chain;
}

double tightenedTime(const SchedulingProblem& problem, double leastTime, const SearchOptions& options) {
  if (entriesOf(problem) + problem.graph().edgeCount() > 20'000)
    return leastTime;
  return longestRuledOut(leastTime, options, [&](double time) { return isTooShort(problem, time, options); });
}

Bounds findPlainBounds(const SchedulingProblem& problem) {
  return {leastTime(problem), leastCost(problem), 0, {}};
}

Bounds findBounds(const SchedulingProblem& problem, const SearchOptions& options) {
  const WorkflowLimits& limits = problem.limits();
  Bounds bounds = findPlainBounds(problem);
  if (limits.objective() == Objective::Makespan) {
    bounds.objective = bounds.leastTime = tightenedTime(problem, bounds.leastTime, options);
    if (limits.budget < Unlimited && limits.budget >= bounds.leastCost && entriesOf(problem) <= 500'000)
      bounds.objective = longestRuledOut(bounds.leastTime, options, [&](double time) {
        return clearlyLess(limits.budget, relaxDeadline(problem, time, options).bound);
      });
    return bounds;
  }
  bounds.objective = bounds.leastCost;
  if (atMost(bounds.leastTime, limits.deadline) && entriesOf(problem) <= 10'000'000) {
    Relaxation relaxation = relaxDeadline(problem, limits.deadline, options);
    bounds.objective = std::max(bounds.objective, relaxation.bound);
    bounds.sites = std::move(relaxation.sites);
  }
  return bounds;
}

} // namespace rsl
