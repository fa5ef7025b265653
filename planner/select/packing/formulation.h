#pragma once

#include "planner/search.h"
#include "planner/select/packing/problem.h"

namespace rsl::selection::packing {

/// Nothing if the request is no packing problem, or the time is up. Its connections play no part.
std::optional<PackingProblem> formulate(const RequestProblem& request, const SearchOptions& options);

} // namespace rsl::selection::packing
