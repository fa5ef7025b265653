#include "planner/select/router.h"

#include <numeric>

namespace rsl::selection {

Router::Router(const RequestProblem& problem, Budget& budget)
    : problem_(problem), pool_(problem.offers.pool()), budget_(budget), load_(pool_.links().size()) {
  for (const auto& [link, bandwidth] : problem.holdings.reserved)
    load_[link] = bandwidth;
}

void Router::route(llvm::ArrayRef<Demand> demands, Listener& listener) {
  demands_ = demands;
  listener_ = &listener;
  isHopeless_ = false;
  routeFrom(0);
}

void Router::routeFrom(size_t index) {
  if (index == demands_.size())
    return listener_->onRouted();
  const Demand& demand = demands_[index];
  demand.path->zones.assign(1, demand.from);
  demand.path->links.clear();
  if (demand.from == demand.to || problem_.network.isFlat()) {
    if (demand.from != demand.to)
      demand.path->zones.push_back(demand.to);
    return routeFrom(index + 1);
  }

  const PathsTo* paths = demand.table ? &demand.table->pathsTo(demand.to, PathMeasure::Latency) : nullptr;
  PathsTo detours;
  if (!paths || !isClear(demand, *paths)) {
    ++contentions_;
    budget_.spend(8 * (pool_.zones().size() + pool_.links().size()));
    detours = findPathsTo(demand.to, PathMeasure::Latency, problem_.network,
                          [&](LinkId link) { return hasRoom(link, demand.path->bandwidth); });
    paths = &detours;
  }
  if (paths->distance[demand.from] == Unlimited)
    isHopeless_ = isCutTooThin(*paths);
  else
    extend(index, *paths, {});
  listener_->isPromising(index, {}, {});
}

/// Whether the best of `paths` still has room.
bool Router::isClear(const Demand& demand, const PathsTo& paths) const {
  for (ZoneId zone = demand.from; zone != demand.to;) {
    const LinkId link = paths.firstLink[zone];
    if (!link || !hasRoom(link, demand.path->bandwidth))
      return false;
    zone = farEnd(pool_.links()[link], zone);
  }
  return true;
}

/// Whether the links between the zones that have a path and the rest cannot carry the demands that must cross
/// there, however those are routed.
bool Router::isCutTooThin(const PathsTo& paths) const {
  auto crosses = [&](ZoneId a, ZoneId b) {
    return (paths.distance[a] == Unlimited) != (paths.distance[b] == Unlimited);
  };
  std::vector<double> crossing;
  for (const Demand& demand : demands_)
    if (crosses(demand.from, demand.to))
      crossing.push_back(demand.path->bandwidth);
  llvm::sort(crossing);

  // Neither their sum nor their number may be more than the links can take.
  double room = 0;
  size_t seats = 0;
  double widest = -1;
  for (const LinkId id : pool_.links().ids()) {
    const Link& link = pool_.links()[id];
    if (!crosses(link.from, link.to))
      continue;
    double load = problem_.holdings.reservedOn(id);
    widest = std::max(widest, link.bandwidth - load);
    room += carries(link, load + crossing.front()) ? link.bandwidth - load : 0;
    for (const double bandwidth : crossing)
      seats += carries(link, load += bandwidth) ? 1 : 0;
  }
  return seats < crossing.size() || clearlyLess(widest, crossing.back()) ||
         clearlyLess(room, std::accumulate(crossing.begin(), crossing.end(), 0.0));
}

bool Router::extend(size_t index, const PathsTo& paths, const Route& soFar) {
  const Demand& demand = demands_[index];
  PlannedPath& path = *demand.path;
  const ZoneId at = path.zones.back();
  if (isHopeless_ || listener_->mustStop())
    return false;
  if (!listener_->isPromising(index, at, soFar))
    return demand.isMeasured;
  if (at == demand.to) {
    const uint64_t before = contentions_;
    routeFrom(index + 1);
    return demand.isMeasured || contentions_ != before;
  }

  llvm::SmallVector<std::pair<double, LinkId>, 8> steps;
  for (const LinkId id : problem_.network.linksAt(at)) {
    const Link& link = pool_.links()[id];
    const ZoneId next = farEnd(link, at);
    // A zone with one link leads nowhere.
    if (!next || (next != demand.to && problem_.network.linksAt(next).size() == 1) ||
        llvm::is_contained(path.zones, next))
      continue;
    if (!hasRoom(id, path.bandwidth))
      contentions_ += carries(link, problem_.holdings.reservedOn(id) + path.bandwidth) ? 1 : 0;
    else if (paths.distance[next] < Unlimited)
      steps.emplace_back(id == paths.firstLink[at] ? -1 : link.latency + paths.distance[next], id);
  }
  budget_.spend(8 + (problem_.network.linksAt(at).size() * (1 + (path.zones.size() / 8))));
  llvm::sort(steps);
  for (const LinkId id : llvm::make_second_range(steps)) {
    const Link& link = pool_.links()[id];
    const double before = std::exchange(load_[id], load_[id] + path.bandwidth);
    path.links.push_back(id);
    path.zones.push_back(farEnd(link, at));
    const bool goesOn = extend(
        index, paths,
        {true, soFar.hops + 1, soFar.latency + link.latency, std::min(soFar.bandwidth, link.bandwidth)});
    path.zones.pop_back();
    path.links.pop_back();
    load_[id] = before;
    if (!goesOn)
      return false;
  }
  return true;
}

} // namespace rsl::selection
