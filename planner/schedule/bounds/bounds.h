#pragma once

#include "planner/schedule/problem.h"
#include "planner/search.h"

namespace rsl {

/// Figures that no plan within the workflow's limits can beat.
struct Bounds {
  /// Whatever the budget, and whatever the deadline.
  double leastTime = 0;
  double leastCost = 0;
  /// Of the objective, given the other limit.
  double objective = 0;
  /// The sites that the bound on cost suggests, if there is a deadline.
  IdVector<TaskId, SiteId> sites;

  /// Whether a schedule with these figures is proved to be the best.
  bool areReachedBy(const WorkflowLimits& limits, double makespan, double cost) const {
    return limits.areMetBy(makespan, cost) && limits.valueOf(makespan, cost) <= objective * (1 + 1e-9);
  }
};

/// Only `leastTime` and `leastCost`, which take one pass over the tasks.
Bounds findPlainBounds(const SchedulingProblem& problem);
Bounds findBounds(const SchedulingProblem& problem, const SearchOptions& options);

/// `leastTime`, raised by a look at the cores between each fork and join. Bounds for a deadline leave it out.
double tightenedTime(const SchedulingProblem& problem, double leastTime, const SearchOptions& options);

/// Tasks of which each waits for the one before it, so that no plan is quicker than `time`.
struct LongestChain {
  struct Step {
    TaskId task;
    double soonestFinish = 0;
  };

  double time = 0;
  std::vector<Step> steps;
};

LongestChain findLongestChain(const SchedulingProblem& problem);

} // namespace rsl
