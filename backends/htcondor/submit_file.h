#pragma once

#include "backends/workflow_backend.h"

namespace rsl {

/// The submit file for all the tasks that share the class and the node of `task`. Their own parts come from
/// the DAG's `rsl_` variables, which have defaults, so that the file can be checked alone.
/// Reports the settings and conditions that HTCondor cannot take.
std::string submitFileFor(const PlannedWorkflow& planned, TaskId task, llvm::StringRef folder);

} // namespace rsl
