#pragma once

#include "ir/expr/interpolation.h"

#include <vector>

namespace rsl {

/// Stands for a hole in the text of a command. Source text never has this byte.
constexpr char HoleMark = '\0';

struct HolePlacement {
  HoleContext context = HoleContext::Open;
  /// If quoting would not keep a value literal here: where the hole is, and what to do instead.
  llvm::StringRef danger;
  llvm::StringRef advice;
};

/// Follows bash's quoting through `command`, and says for each `HoleMark` what surrounds it.
std::vector<HolePlacement> placeHoles(llvm::StringRef command);

} // namespace rsl
