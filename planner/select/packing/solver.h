#pragma once

#include "planner/search.h"
#include "planner/select/packing/problem.h"

namespace rsl::selection::packing {

struct PackingResult {
  /// For each place; empty if no plan was found.
  std::vector<OfferUnit> machines;
  Figures figures = {};
  bool isInfeasible = false;
  /// In how many of the first criteria no plan is better.
  size_t provedCriteria = 0;
  /// No plan has less in the first.
  double bound = -Unlimited;
};

/// The steps do not depend on the effort, which only says when to stop; so more of it is never worse.
PackingResult solve(const PackingProblem& problem, const SearchOptions& options, bool stopsAtFirst);

} // namespace rsl::selection::packing
