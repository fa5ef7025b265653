#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

namespace rsl {

struct Measured {
  /// Seconds at speed 1. Each run counts as much as all those before it.
  double work = 0;
  /// The most of any run.
  double memory = 0;
  /// From the last run.
  llvm::SmallVector<double, 1> sizes;
};

/// What the successes in the text of a journal have measured, by task.
llvm::StringMap<Measured> readHistory(llvm::StringRef journal);

} // namespace rsl
