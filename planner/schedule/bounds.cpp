#include "planner/schedule/bounds.h"

#include "planner/schedule/chain_times.h"
#include "planner/schedule/relaxation.h"

namespace rsl {
namespace {

/// The longest chain, traced back by the parent that finishes latest.
TimeBound longestChain(const SchedulingProblem& problem) {
  const TaskGraph& graph = problem.graph();
  const ChainTimes before(problem, ChainTimes::Side::Before);
  TimeBound bound;
  TaskId vertex;
  for (const TaskId task : graph.order()) {
    if (graph.isBarrier(task))
      continue;
    double done = Unlimited;
    for (const SiteId site : problem.options(task))
      done = std::min(done, before.through(task, site) + problem.stageOut(task, site).time);
    if (done >= bound.time)
      std::tie(bound.time, vertex) = std::pair(done, task);
  }
  while (vertex) {
    if (!graph.isBarrier(vertex))
      bound.chain.push_back({vertex, before.through(vertex)});
    auto finishOf = [&](const Edge& parent) { return before.through(parent.other); };
    vertex = graph.parents(vertex).empty() ? TaskId()
                                           : std::ranges::max(graph.parents(vertex), {}, finishOf).other;
  }
  std::ranges::reverse(bound.chain);
  return bound;
}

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
    work += least * problem.demand(task).cpus;
  }
  return capacity > 0 ? work / capacity : 0;
}

double leastCost(const SchedulingProblem& problem) {
  double total = 0;
  for (const TaskId task : problem.workflow().tasks.ids()) {
    double least = Unlimited;
    for (const SiteId site : problem.options(task))
      least = std::min(least, problem.ownCost(task, site));
    total += least;
  }
  return total;
}

/// A time in which the workflow would cost more than its budget, found by doubling and then bisection.
double leastTimeWithinBudget(const SchedulingProblem& problem, double tooShort,
                             const SearchOptions& options) {
  constexpr int Steps = 12;
  double enough = Unlimited;
  for (int step = 0; step < Steps && !options.mustStop(); ++step) {
    const double time = enough == Unlimited ? 2 * tooShort : (tooShort + enough) / 2;
    (clearlyLess(problem.aim().budget, relaxDeadline(problem, time, options).bound) ? tooShort : enough) =
        time;
  }
  return tooShort;
}

} // namespace

TimeBound findTimeBound(const SchedulingProblem& problem) {
  // Weights in proportion to speed make every site as good as another, where that can be.
  IdVector<SiteId, double> speeds;
  for (const NodeClass& site : problem.sites())
    speeds.add(site.node->speed > 0 ? site.node->speed : 1);
  const double forWork = std::max(timeForAllWork(problem, speeds),
                                  timeForAllWork(problem, IdVector<SiteId, double>(speeds.size(), 1)));
  TimeBound ofChain = longestChain(problem);
  return ofChain.time >= forWork ? std::move(ofChain) : TimeBound{forWork, {}};
}

Bounds findBounds(const SchedulingProblem& problem, const SearchOptions& options) {
  const Aim& aim = problem.aim();
  Bounds bounds{findTimeBound(problem).time, leastCost(problem), 0, {}};
  const bool isAffordable = problem.taskCount() * problem.sites().size() <= 500'000;
  if (aim.objective() == Objective::Makespan) {
    const bool budgetMayBind = aim.budget < Unlimited && aim.budget >= bounds.leastCost && isAffordable;
    bounds.objective =
        budgetMayBind ? leastTimeWithinBudget(problem, bounds.leastTime, options) : bounds.leastTime;
    return bounds;
  }
  bounds.objective = bounds.leastCost;
  if (atMost(bounds.leastTime, aim.deadline) && problem.taskCount() * problem.sites().size() <= 10'000'000) {
    Relaxation relaxation = relaxDeadline(problem, aim.deadline, options);
    bounds.objective = std::max(bounds.objective, relaxation.bound);
    bounds.sites = std::move(relaxation.sites);
  }
  return bounds;
}

} // namespace rsl
