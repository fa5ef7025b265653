#pragma once

#include "planner/select/packing/cover.h"
#include "planner/select/packing/packing.h"
#include "planner/split_mix.h"

namespace rsl::selection::packing {

/// Empties some bins, and tries to fit their items into a cheaper fleet; or while items are left out, to fit
/// one of those in as well. It is undone unless that is better.
void refleet(Packing& packing, const Valuation& valuation, SplitMix& random, Budget& budget);

} // namespace rsl::selection::packing
