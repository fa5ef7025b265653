// state/history: after its header, a line for each success. That is the task's printable name and a tab, then
// microseconds, the node's speed, the peak memory in KiB or 0, and each output's bytes.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

#include <optional>

namespace rsl {

struct Measured {
  /// Seconds at speed 1. Each run counts as much as all those before it.
  double work = 0;
  /// The most of any run.
  double memory = 0;
  /// From the last run.
  llvm::SmallVector<double, 1> sizes;
};

/// By task. Nothing if the text is not a history of a known version; a damaged line is left out.
std::optional<llvm::StringMap<Measured>> readHistory(llvm::StringRef text);

} // namespace rsl
