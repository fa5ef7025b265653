// Figures that no plan can beat.
#pragma once

#include "planner/schedule/problem.h"

namespace rsl {

/// The longer of the critical path, and the time that all the cores together need for the work.
double makespanBound(const SchedulingProblem& problem);

/// What the tasks cost with each on its cheapest node.
double costBound(const SchedulingProblem& problem);

} // namespace rsl
