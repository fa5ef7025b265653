#pragma once

#include "frontend/expand/expander.h"

namespace rsl {

Workflow lowerWorkflow(Expander& expander, Entity& workflow, const Pool& pool);

/// Gives the files of a workflow the sizes and replicas that top-level `file` declarations state.
void addDeclaredFiles(Expander& expander, Workflow& workflow, const Pool& pool);

} // namespace rsl
