// How far a run of a workflow has come: what the planner is given to plan the rest.
#pragma once

#include "ir/model/network.h"
#include "ir/model/workflow.h"

namespace rsl {

struct TaskProgress {
  enum class Stage : uint8_t { Waiting, Queued, Running, Finished };

  Stage stage = Stage::Waiting;
  /// Where it is queued, runs or ran, if that is known.
  NodeId node = {};
  /// For how long it has been queued, or running.
  double seconds = 0;

  /// What is left of a running task that was to take `runtime`. One that is overdue will not end at once.
  double restOfRuntime(double runtime) const {
    constexpr double LeastShareLeft = 0.1;
    return std::max(runtime - seconds, LeastShareLeft * runtime);
  }
  /// What is left of a queued task's wait, if it stays.
  double restOfWait(double wait) const { return std::max(wait - seconds, 0.0); }
};

struct Progress {
  /// Empty if nothing has happened yet.
  IdVector<TaskId, TaskProgress> tasks;
  /// The time since the run began, which counts against the deadline.
  double elapsed = 0;
  /// Whether what the started tasks cost counts against the budget.
  bool spendsBudget = true;
  /// What they have cost at the planned rates, which `reconcile` works out.
  double spent = 0;

  TaskProgress of(TaskId task) const { return task.index() < tasks.size() ? tasks[task] : TaskProgress(); }
  bool isFinished(TaskId task) const { return of(task).stage == TaskProgress::Stage::Finished; }
  bool isRunning(TaskId task) const { return of(task).stage == TaskProgress::Stage::Running; }
  bool isQueuedAt(TaskId task, NodeId node) const {
    return of(task).stage == TaskProgress::Stage::Queued && of(task).node == node;
  }
};

/// What the planner and the verifier must be given. A task counts as running or queued only on a known node
/// that admits it, and as queued only once its parents have finished; any other is waiting.
Progress reconcile(Progress progress, const Workflow& workflow, const Network& network,
                   Environment& environment);

} // namespace rsl
