#pragma once

#include "planner/select/linear.h"

namespace rsl::selection {

/// Puts a price on each summed limit, so that a candidate is worth its gain less what it uses (a Lagrangian
/// relaxation). Where that bounds the gain, it becomes the model's ceiling.
/// Returns what each candidate is worth, which says which to try first among those of equal bound.
LinearForm relaxLimits(Model& model, const SearchOptions& options);

} // namespace rsl::selection
