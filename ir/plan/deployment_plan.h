#pragma once

#include "ir/model/action.h"
#include "ir/plan/plan.h"
#include "ir/support/source.h"

namespace rsl {

/// An instance: an output port of an earlier action.
struct Feed {
  uint32_t action = 0;
  uint32_t port = 0;

  auto operator<=>(const Feed&) const = default;
};

struct PlannedAction {
  Move move;
  /// One for each input port.
  llvm::SmallVector<Feed, 2> feeds = {};
  /// One for each input slot: the value that the action uses.
  ValueList inputs = {};
  /// One for each output slot. A stored plan may leave them undefined.
  ValueList outputs = {};
  double cost = 0;
  /// In a plan that was read from a file.
  SourceRange origin = {};
};

struct DeploymentPlan {
  PlanHeader header;
  double cost = 0;
  /// The deployment's givens in order, and then the actions as they happen.
  std::vector<PlannedAction> actions;
  SourceRange costOrigin;
};

void writeDeploymentPlan(llvm::raw_ostream& out, const DeploymentPlan& plan, const Deployment& deployment,
                         const Pool& pool);

/// The machines that a stored plan uses besides each node's first. The pool that it is read with needs them.
std::vector<std::pair<NodeId, uint32_t>> furtherMachinesIn(const JsonValue& root, const Pool& pool);

/// Ends the read at the first name or number that refers to nothing. Strings are kept in `arena`.
DeploymentPlan readDeploymentPlan(const JsonValue& root, const Deployment& deployment, const Pool& pool,
                                  const SourceSet& sources, Arena& arena);

} // namespace rsl
