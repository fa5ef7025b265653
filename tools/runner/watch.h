#pragma once

#include "tools/runner/run_state.h"

namespace rsl {

/// Tells each step of the run on `err` until it ends. If it has not succeeded, reports why.
void watchRun(const RunFolder& folder, RunState& state, BackgroundScript& engine, llvm::raw_ostream& err,
              Diagnostics& diagnostics);

/// Waits until the engine has taken the run, or all of it that fits its queue. False after a diagnostic.
bool awaitHandOver(const RunFolder& folder, const RunState& state, BackgroundScript& engine,
                   Diagnostics& diagnostics);

/// The task, its command and the end of its standard error.
std::string describeFailure(const RunState& state, const RunTask& task);

} // namespace rsl
