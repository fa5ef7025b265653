#pragma once

#include "planner/schedule/bounds.h"
#include "planner/schedule/list_scheduler.h"
#include "planner/search.h"

namespace rsl {

struct SchedulingOptions : SearchOptions {
  /// A search may stop once it has reached them.
  Bounds bounds;
};

/// A way to schedule a workflow. Each is defined in a file of its own, beside its method.
/// None is complete or optimal by itself: proofs come from the bounds.
struct SchedulingStrategy {
  llvm::StringRef name;
  llvm::StringRef summary;
  /// The best schedule that it finds, which may break the deadline or the budget.
  std::optional<Schedule> (*run)(const SchedulingProblem& problem, const SchedulingOptions& options);
  /// Whether `auto` should try it: it serves the objective, and is quick enough at this size.
  bool (*suits)(const SchedulingProblem& problem);
};

extern const SchedulingStrategy AutoScheduling;
extern const SchedulingStrategy Heft;
extern const SchedulingStrategy Cpop;
extern const SchedulingStrategy Peft;
extern const SchedulingStrategy Fastest;
extern const SchedulingStrategy Cheapest;
extern const SchedulingStrategy PartialCriticalPaths;
extern const SchedulingStrategy DeadlineMdp;
extern const SchedulingStrategy Loss;
extern const SchedulingStrategy Gain;

llvm::ArrayRef<const SchedulingStrategy*> schedulingStrategies();

inline bool suitsAll(const SchedulingProblem& /*problem*/) { return true; }

inline bool suitsModerateSizes(const SchedulingProblem& problem) {
  return problem.taskCount() * problem.sites().size() <= 250'000;
}
inline bool suitsDeadlines(const SchedulingProblem& problem) {
  return problem.limits().deadline < Unlimited && suitsModerateSizes(problem);
}

inline bool meetsLimits(const Schedule& schedule, const WorkflowLimits& limits) {
  return limits.areMetBy(schedule.makespan, schedule.cost);
}

/// Meeting the limits comes first, or failing that coming closer; then the objective; then the other measure.
bool isBetter(const Schedule& a, const Schedule& b, const WorkflowLimits& limits);

/// Replaces `best` if `candidate` is better, and returns whether it is.
bool keepBetter(std::optional<Schedule>& best, std::optional<Schedule> candidate,
                const WorkflowLimits& limits);

} // namespace rsl
