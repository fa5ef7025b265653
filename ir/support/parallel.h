#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace rsl {

/// Call it before the first parallel loop. Without it, loops use every core.
void limitThreads(size_t most);

/// How many threads a parallel loop may use.
size_t threadCount();

/// Calls `work` once with each index below `count`, on any thread and in any order. Each call should be
/// worth a task of its own.
void parallelFor(size_t count, llvm::function_ref<void(size_t)> work);

} // namespace rsl
