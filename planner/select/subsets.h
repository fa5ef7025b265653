#pragma once

#include "planner/select/model.h"

namespace rsl::selection {

/// Visits each way to take `least` to `most` units from `lots`, in dictionary order, until `visit` returns
/// false. Returns whether it came to the end.
inline bool forEachSubset(const Lots& lots, uint32_t least, uint32_t most,
                          llvm::function_ref<bool(const Lots&)> visit) {
  std::vector<uint64_t> unitsFrom(lots.size() + 1);
  for (size_t position = lots.size(); position > 0; --position)
    unitsFrom[position - 1] = unitsFrom[position] + lots[position - 1].units;
  if (least == 0 && !visit({}))
    return false;

  Lots subset;
  std::vector<size_t> positions;
  uint32_t size = 0;
  for (size_t next = 0;;) {
    const bool isAgain = !positions.empty() && positions.back() == next;
    const uint32_t had = isAgain ? subset.back().units : 0;
    if (size < most && next < lots.size() && size + unitsFrom[next] - had >= least) {
      if (had == lots[next].units) {
        ++next;
        continue;
      }
      if (!isAgain) {
        subset.push_back({lots[next].candidate, 0});
        positions.push_back(next);
      }
      ++subset.back().units;
      if (++size >= least && !visit(subset))
        return false;
    } else if (size == 0) {
      return true;
    } else {
      next = positions.back() + 1;
      --size;
      if (--subset.back().units == 0) {
        subset.pop_back();
        positions.pop_back();
      }
    }
  }
}

} // namespace rsl::selection
