#pragma once

#include "planner/select/packing/problem.h"
#include "planner/select/selector.h"

namespace rsl::selection {

/// A request of nothing but places, as bin packing. That leaves out its connections, which are routed
/// afterwards.
class PackedRequest {
public:
  PackedRequest(const RequestProblem& problem, const Options& options);

  bool fits() const { return packing_.has_value(); }
  /// Whether packing understands all of it, and so has nothing to learn from the general search.
  bool isPure() const;
  Outcome plan() const;

private:
  bool complete(RequestPlan& plan) const;

  const RequestProblem& problem_;
  const Options& options_;
  Request unconnected_;
  const RequestProblem relaxed_;
  std::optional<packing::PackingProblem> packing_;
};

} // namespace rsl::selection
