#pragma once

#include "ir/plan/workflow_plan.h"

namespace rsl {

/// The most bytes of temporary files at any time. Each is there from its writer's start to its last reader's
/// finish.
double peakTemporaryBytes(const WorkflowPlan& plan, const Workflow& workflow);

/// The most that is held at once, given each time at which that changes, and by how much. Sorts them.
double peakOf(std::vector<std::pair<double, double>>& changes);

} // namespace rsl
