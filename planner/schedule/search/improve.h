#pragma once

#include "planner/schedule/strategy.h"

namespace rsl {

/// Searches on from `starts`, the best first. Nothing where the problem is too large for a search to pay.
std::optional<Schedule> improveBySearch(const SchedulingProblem& problem, llvm::ArrayRef<Schedule> starts,
                                        const SchedulingOptions& options);

} // namespace rsl
