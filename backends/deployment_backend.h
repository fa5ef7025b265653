// What the back ends for deployments are given, and what each writes.
#pragma once

#include "backends/output.h"
#include "ir/plan/deployment_plan.h"

namespace rsl {

/// A verified plan, with the program that it is for.
struct PlannedDeployment {
  const Deployment& deployment;
  const Pool& pool;
  const DeploymentPlan& plan;
  /// The nodes and links without the plan, and with it.
  const SpotState& before;
  const SpotState& after;

  const Operator& operatorOf(const PlannedAction& action) const {
    return deployment.operators[action.move.op];
  }
  /// "t.rate 63, z.rate 31.5"; for a crossing, what is sent.
  std::string describeValues(const PlannedAction& action) const;
  /// The zones that a crossing leaves and reaches.
  std::pair<ZoneId, ZoneId> endsOf(const PlannedAction& crossing) const;
};

/// The plan as numbered steps, and what it takes of each node and link.
void printDeploymentReport(const PlannedDeployment& planned, llvm::raw_ostream& out);
/// The components and the crossings, drawn on the network.
void emitDot(const PlannedDeployment& planned, llvm::raw_ostream& out);

/// An attribute of a node or a link for people, with its unit.
std::string formatAttribute(Value value, const SpotAttribute& attribute);

} // namespace rsl
