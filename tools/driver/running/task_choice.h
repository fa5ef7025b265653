#pragma once

#include "runtime/freshness/survey.h"

namespace rsl {

/// Whether `pattern` is the task's name or its family's, or matches one of them with `*` for any text.
bool namesTask(llvm::StringRef pattern, llvm::StringRef name);
/// Offers the task's name to a search for a name with an index, and its family's to any other.
void offerTask(NearMiss& nearMiss, llvm::StringRef name);

/// The tasks that the patterns name, or whose outputs they name, with those that they come after; all if
/// there are no patterns. `force` is for the named ones alone. Throws `UsageError` for a pattern that names
/// nothing.
TaskChoice chooseTasks(const Workflow& workflow, llvm::ArrayRef<llvm::StringRef> patterns, bool force);

} // namespace rsl
