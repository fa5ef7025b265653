// The IR as text, for those who work on rslc. Its form may change.
#pragma once

#include "ir/model/workflow.h"

namespace rsl {

void dump(const Pool& pool, llvm::raw_ostream& out);
void dump(const Workflow& workflow, const Pool& pool, llvm::raw_ostream& out);

/// A task's name, or "barrier N".
std::string vertexName(const Workflow& workflow, TaskId vertex);

} // namespace rsl
