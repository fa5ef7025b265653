#pragma once

#include "ir/model/workflow.h"

namespace rsl {

/// Reports a cycle with the tasks and the files that form it. The workflow needs no graph yet.
void reportCycle(const Workflow& workflow, const Cycle& cycle, Diagnostics& diagnostics);

} // namespace rsl
