#pragma once

#include "backends/engines.h"

namespace rsl {

/// Reports, with this code, each planned node that the scheduler cannot tell from an unlike node of the
/// program.
void checkPlaces(const PlannedWorkflow& planned, RunEngine engine, Code code);

} // namespace rsl
