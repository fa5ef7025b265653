// Users' commands reach every engine as generated shell text, so that no engine's own syntax ever sees them.
// The engines share the scripts in this folder, and with them one record of what is done:
//
//   task.sh     one attempt
//   records.sh  stamps of files, and the record of a finished task
//   job.sh      the steps before and after an attempt
//   survey.sh   which tasks a run needs
#pragma once

#include "backends/shell/jobs.h"

namespace rsl {

/// Writes what every engine's folder has: those scripts, a function for each task, and the table of tasks.
/// Reports a task that has no command.
void writeTaskScripts(const PlannedWorkflow& planned, const Jobs& jobs, OutputFolder& folder);

/// Copies a script, such as "make/engine.sh", into the folder as "rslc-engine.sh".
void writeRuntimeScript(llvm::StringRef source, OutputFolder& folder);

/// The stem of a task's record and logs. It depends on the name alone.
std::string taskKey(llvm::StringRef name);

/// Whether the script fetches this input itself, so that the engine need not bring it.
inline bool isFetchedByScript(const File& file) {
  return !file.isWritten && !file.replicas.empty() && !file.replicas.front().location.empty();
}

} // namespace rsl
