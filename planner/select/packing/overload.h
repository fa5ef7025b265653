#pragma once

#include "planner/select/packing/packing.h"
#include "planner/split_mix.h"

namespace rsl::selection::packing {

/// A set of bins is the bits of a word.
constexpr size_t MostBinsAtOnce = 32;

/// Fits `items`, which `packing` has not placed, into the empty `bins`. It starts with each in the bin that
/// `start` gives by position, or where that is absent in the best. Then it moves and swaps them until none is
/// overloaded, and weighs an overload the more the longer it lasts (Morris's breakout method).
/// Returns the position of each one's bin; nothing if `steps` were too few. It knows capacities and conflicts
/// only.
std::optional<std::vector<uint32_t>> workOffOverload(const Packing& packing, llvm::ArrayRef<uint32_t> items,
                                                     llvm::ArrayRef<uint32_t> bins,
                                                     llvm::ArrayRef<uint32_t> start, size_t steps,
                                                     SplitMix& random, Budget& budget);

} // namespace rsl::selection::packing
