// From a request to a plan.
#pragma once

#include "planner/select/strategy.h"

namespace rsl::selection {

llvm::ArrayRef<const Strategy*> allStrategies();

struct Outcome {
  Verdict verdict = Verdict::GaveUp;
  /// With its value, and in its header the bound.
  RequestPlan plan;
  /// Why the strategy does not fit the request, if it does not.
  std::string misfit;
  uint64_t probes = 0;

  bool hasPlan() const { return verdict == Verdict::Optimal || verdict == Verdict::Feasible; }
};

Outcome planRequest(const RequestProblem& problem, Sieve& sieve, const Strategy& strategy,
                    const Options& options);

/// Gives a plan the values of its criteria. Returns false if one has none.
bool fillInValues(RequestPlan& plan, const RequestProblem& problem);

/// What a plan needs more of than the holdings leave.
struct Shortage {
  OfferId offer;
  LinkId link;
};

/// Fits a plan that was made apart in with the problem's holdings, by moving it to other machines of its
/// nodes.
std::optional<Shortage> fitIn(RequestPlan& plan, const RequestProblem& problem, const Options& options);

} // namespace rsl::selection
