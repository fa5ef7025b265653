#pragma once

#include "planner/schedule/strategy.h"

namespace rsl {

/// Improves on `starts` by ruin and repair under simulated annealing, until the effort is spent or the
/// objective is down to `bound`. Nothing if the problem is too large for it.
///
/// A fixed number of workers search side by side, and compare notes only between rounds, so the result does
/// not depend on the threads.
std::optional<Schedule> improveByAnnealing(const SchedulingProblem& problem, llvm::ArrayRef<Schedule> starts,
                                           double bound, const SearchOptions& options);

} // namespace rsl
