// The best paths that a connection could have, were it alone on the network.
#pragma once

#include "ir/model/request_evaluator.h"
#include "planner/select/measure.h"

namespace rsl::selection {

/// The best paths from every zone to one.
struct PathsTo {
  /// The least latency or hops, or minus the most bandwidth. Unlimited where there is no path.
  IdVector<ZoneId, double> distance;
  IdVector<ZoneId, LinkId> firstLink;
};

PathsTo findPathsTo(ZoneId target, PathMeasure measure, const Network& network,
                    llvm::function_ref<bool(LinkId)> isOpen);

/// Over the links that have room for one bandwidth. Rows are found as they are asked for. Safe on several
/// threads.
class PathTable {
public:
  PathTable(const RequestProblem& problem, double bandwidth);

  const PathsTo& pathsTo(ZoneId target, PathMeasure measure) const;
  /// What `measure` can be for a simple path that has come as far as `at` by `soFar`.
  Interval estimate(PathMeasure measure, ZoneId at, ZoneId target, const Route& soFar = {}) const;
  /// What it can be between any two zones.
  Interval anywhere(PathMeasure measure) const;

private:
  struct LazyRow {
    std::once_flag found;
    std::unique_ptr<PathsTo> paths;
  };

  const RequestProblem& problem_;
  double bandwidth_;
  double totalLatency_ = 0;
  mutable std::vector<LazyRow> rows_;
};

} // namespace rsl::selection
