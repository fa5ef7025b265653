// How far a run of a workflow has come: what the planner is given to plan the rest.
#pragma once

#include "ir/model/pool.h"
#include "ir/model/task_graph.h"

namespace rsl {

struct TaskProgress {
  enum class Stage : uint8_t { Waiting, Queued, Running, Finished };

  Stage stage = Stage::Waiting;
  /// Where it is queued, runs or ran, if that is known.
  NodeId node = {};
  /// For how long it has been queued, or running.
  double seconds = 0;
};

struct Progress {
  /// Empty if nothing has happened yet.
  IdVector<TaskId, TaskProgress> tasks;
  /// The time since the run began, which counts against the deadline.
  double elapsed = 0;
  /// Whether what the started tasks cost counts against the budget.
  bool spendsBudget = true;

  TaskProgress of(TaskId task) const { return task.index() < tasks.size() ? tasks[task] : TaskProgress(); }
};

} // namespace rsl
