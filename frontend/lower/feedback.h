#pragma once

#include "frontend/expand/file_functions.h"

namespace rsl {

/// Sets the workflow's `feedback` and `globs`, from what was read inside `entity` or at the top level.
void findFeedback(FileFunctions& files, const Entity& entity, Workflow& workflow);

} // namespace rsl
