#pragma once

#include "ir/model/workflow.h"
#include "ir/plan/plan.h"

namespace rsl {

enum class Objective : uint8_t { Makespan, Cost };

/// With a deadline the aim is the least cost, and otherwise the least makespan.
inline Objective objectiveOf(const Workflow& workflow) {
  return workflow.deadline < Unlimited ? Objective::Cost : Objective::Makespan;
}

using JobId = Id<struct JobTag>;

struct Placement {
  /// None for a task that a stored plan leaves out.
  NodeId node;
  uint32_t machine = 0;
  double start = 0;
  double finish = 0;
  /// Tasks that share one run back to back, and wait once.
  JobId job = {};
};

/// What the least cost is, as far as is known, within one deadline.
struct TradeoffPoint {
  double deadline = 0;
  double makespan = 0;
  double cost = 0;
  double bound = 0;
};

struct WorkflowPlan {
  PlanHeader header;
  double makespan = 0;
  double cost = 0;
  IdVector<TaskId, Placement> tasks;
  /// Only if it was asked for. By rising deadline and falling cost.
  std::vector<TradeoffPoint> tradeoff;

  /// For a plan that was read from a file: where its parts are.
  struct Origins {
    SourceRange makespan;
    SourceRange cost;
    SourceRange bound;
    SourceRange taskList;
    IdVector<TaskId, SourceRange> tasks;
  } origins;

  double value(Objective objective) const { return objective == Objective::Cost ? cost : makespan; }
};

void writeWorkflowPlan(llvm::raw_ostream& out, const WorkflowPlan& plan, const Workflow& workflow,
                       const Pool& pool, llvm::StringRef currency);

/// Reports tasks and nodes that the program does not have, and tasks that are there twice.
WorkflowPlan readWorkflowPlan(const JsonValue& root, const Workflow& workflow, const Pool& pool,
                              Diagnostics& diagnostics);

} // namespace rsl
