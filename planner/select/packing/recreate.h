#pragma once

#include "planner/select/packing/cover.h"
#include "planner/select/packing/packing.h"
#include "planner/split_mix.h"

namespace rsl::selection::packing {

/// Best fit, largest first, after those that can stay at home. It may leave some out.
void packGreedily(Packing& packing, const Valuation& valuation, Budget& budget);

/// Takes some items out, and puts them back as the greedy start would, with noise. It is undone if that is
/// worse, unless it is a kick: then only if items are left out.
void ruinAndRecreate(Packing& packing, const Valuation& valuation, SplitMix& random, Budget& budget,
                     bool isKick = false);

/// An open bin, more likely one with much room.
uint32_t roomyBin(const Packing& packing, const Valuation& valuation, SplitMix& random);

/// A kind that has an empty bin if its type has many, more likely one that is good value for money.
uint32_t promisingKind(const Packing& packing, const Valuation& valuation, SplitMix& random);

} // namespace rsl::selection::packing
