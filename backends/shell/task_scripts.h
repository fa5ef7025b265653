// Users' commands reach every engine as generated shell text, so that no engine's own syntax ever sees them.
#pragma once

#include "backends/workflow_backend.h"

namespace rsl {

/// A file for each task would be a million files, and one for all would be sent with every job.
constexpr uint32_t TasksPerScript = 500;

inline uint32_t scriptOf(TaskId task) { return task.index() / TasksPerScript; }
inline std::string scriptName(uint32_t script) { return fmt::format("rslc-tasks-{}.sh", script); }

/// Writes the scripts, each of which is runtime.sh and its tasks. Reports a task that has no command.
void writeTaskScripts(const PlannedWorkflow& planned, OutputFolder& folder);

/// Whether the script fetches this input itself, so that the engine need not bring it.
inline bool isFetchedByScript(const File& file) { return !file.isWritten && !file.replicas.empty(); }

} // namespace rsl
