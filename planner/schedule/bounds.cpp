#include "planner/schedule/bounds.h"

#include "planner/schedule/relaxation.h"

namespace rsl {
namespace {

/// The chain that ends with `last`, going back by the parent that finishes latest.
TimeBound chainTo(TaskId last, double time, const TaskGraph& graph,
                  const IdVector<TaskId, double>& finishes) {
  TimeBound bound{time, {}};
  for (TaskId vertex = last; vertex;) {
    if (!graph.isBarrier(vertex))
      bound.chain.push_back({vertex, finishes[vertex]});
    const llvm::ArrayRef<Edge> parents = graph.parents(vertex);
    vertex = parents.empty() ? TaskId() : std::ranges::max(parents, {}, [&](const Edge& edge) {
                                            return finishes[edge.other];
                                          }).other;
  }
  std::ranges::reverse(bound.chain);
  return bound;
}

/// The least time from the start to each task's finish at each site, with the transfers from its parents.
/// Each parent is at its best site for that child alone, and only tasks without parents wait in a queue,
/// since the others may share a job.
TimeBound longestChain(const SchedulingProblem& problem) {
  constexpr size_t MostSitesCompared = 16;
  const TaskGraph& graph = problem.graph();
  const size_t sites =
      problem.hasTransfers() && problem.sites().size() <= MostSitesCompared ? problem.sites().size() : 0;
  IdVector<TaskId, double> soonest(graph.vertexCount());
  std::vector<double> finishes(graph.vertexCount() * sites, Unlimited);
  auto arrival = [&](const Edge& parent, SiteId site) {
    if (sites == 0 || parent.bytes <= 0)
      return soonest[parent.other];
    double first = Unlimited;
    for (const SiteId from : problem.options(parent.other))
      first = std::min(first, finishes[(parent.other.index() * sites) + from.index()] +
                                  problem.transfer(from, site, parent.bytes).time);
    return first;
  };

  double longest = 0;
  TaskId last;
  for (const TaskId vertex : graph.order()) {
    if (graph.isBarrier(vertex)) {
      for (const Edge& parent : graph.parents(vertex))
        soonest[vertex] = std::max(soonest[vertex], soonest[parent.other]);
      continue;
    }
    double done = soonest[vertex] = Unlimited;
    for (const SiteId site : problem.options(vertex)) {
      double ready = std::max(problem.stageIn(vertex, site).time, problem.node(site).wait);
      for (const Edge& parent : graph.parents(vertex))
        ready = std::max(ready, arrival(parent, site));
      const double finish = ready + problem.runtime(vertex, site);
      if (sites > 0)
        finishes[(vertex.index() * sites) + site.index()] = finish;
      soonest[vertex] = std::min(soonest[vertex], finish);
      done = std::min(done, finish + problem.stageOut(vertex, site).time);
    }
    if (done > longest)
      std::tie(longest, last) = std::pair(done, vertex);
  }
  return chainTo(last, longest, graph, soonest);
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
