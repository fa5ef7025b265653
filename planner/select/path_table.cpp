#include "planner/select/path_table.h"

#include <queue>

namespace rsl::selection {

PathsTo findPathsTo(ZoneId target, PathMeasure measure, const Network& network,
                    llvm::function_ref<bool(LinkId)> isOpen) {
  const Pool& pool = network.pool();
  PathsTo paths{IdVector<ZoneId, double>(pool.zones().size(), Unlimited),
                IdVector<ZoneId, LinkId>(pool.zones().size())};
  using Entry = std::pair<double, ZoneId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  frontier.emplace(paths.distance[target] = measure == PathMeasure::Bandwidth ? -WidestBandwidth : 0, target);
  while (!frontier.empty()) {
    const auto [distance, zone] = frontier.top();
    frontier.pop();
    if (distance > paths.distance[zone])
      continue;
    for (const LinkId id : network.linksAt(zone)) {
      const Link& link = pool.links()[id];
      const ZoneId before = link.to == zone ? link.from : link.to;
      double further = distance + (measure == PathMeasure::Latency ? link.latency : 1);
      if (measure == PathMeasure::Bandwidth)
        further = std::max(distance, -link.bandwidth);
      if (further < paths.distance[before] && farEnd(link, before) == zone && isOpen(id)) {
        paths.firstLink[before] = id;
        frontier.emplace(paths.distance[before] = further, before);
      }
    }
  }
  return paths;
}

PathTable::PathTable(const RequestProblem& problem, double bandwidth)
    : problem_(problem), bandwidth_(bandwidth),
      rows_(problem.network.isFlat() ? 0 : 3 * problem.offers.pool().zones().size()) {
  for (const Link& link : problem.offers.pool().links())
    totalLatency_ += link.latency;
}

const PathsTo& PathTable::pathsTo(ZoneId target, PathMeasure measure) const {
  LazyRow& row = rows_[(3 * target.index()) + static_cast<size_t>(measure)];
  std::call_once(row.found, [&] {
    row.paths = std::make_unique<PathsTo>(findPathsTo(target, measure, problem_.network, [&](LinkId id) {
      return carries(problem_.offers.pool().links()[id], problem_.holdings.reservedOn(id) + bandwidth_);
    }));
  });
  return *row.paths;
}

Interval PathTable::anywhere(PathMeasure measure) const {
  if (measure == PathMeasure::Bandwidth)
    return {0, WidestBandwidth, false};
  return {0,
          measure == PathMeasure::Latency ? totalLatency_
                                          : static_cast<double>(problem_.offers.pool().links().size()),
          false};
}

Interval PathTable::estimate(PathMeasure measure, ZoneId at, ZoneId target, const Route& soFar) const {
  const double widest = std::min(soFar.bandwidth, WidestBandwidth);
  const double gone = measure == PathMeasure::Latency ? soFar.latency : soFar.hops;
  if (at == target || rows_.empty())
    return Interval::point(measure == PathMeasure::Bandwidth ? widest : gone);
  const double distance = pathsTo(target, measure).distance[at];
  if (distance == Unlimited)
    return Interval::none();
  if (measure == PathMeasure::Bandwidth)
    return {0, std::min(widest, -distance), true};
  return {gone + distance, std::max(gone + distance, anywhere(measure).high), true};
}

} // namespace rsl::selection
