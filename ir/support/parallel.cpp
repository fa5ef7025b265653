// TBB is slow to start beside a small run, so it waits for the first loop that can use it.
#include "ir/support/parallel.h"

#include "ir/support/limits.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>

namespace rsl {
namespace {

size_t mostThreads = std::numeric_limits<size_t>::max();

} // namespace

void limitThreads(size_t most) { mostThreads = most; }

size_t threadCount() {
  return mostThreads == 1 ? 1 : std::min<size_t>(mostThreads, tbb::info::default_concurrency());
}

void parallelFor(size_t count, llvm::function_ref<void(size_t)> work) {
  if (count <= 1 || mostThreads == 1) {
    for (size_t index = 0; index < count; ++index)
      work(index);
    return;
  }
  static const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, threadCount());
  static const tbb::global_control stacks(tbb::global_control::thread_stack_size, Limits::WorkerStackBytes);
  tbb::parallel_for(size_t{0}, count, work, tbb::simple_partitioner());
}

} // namespace rsl
