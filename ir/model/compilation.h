#pragma once

#include "ir/expr/evaluator.h"
#include "ir/support/diagnostics.h"

namespace rsl {

/// Owns everything that the IR points into, so it must outlive programs and plans.
struct Compilation {
  SourceSet sources;
  Diagnostics diagnostics;
  Environment environment;
  Arena arena;
};

} // namespace rsl
