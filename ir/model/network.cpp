#include "ir/model/network.h"

#include <queue>

namespace rsl {
namespace {

/// Lower is better. Latencies are rounded to picoseconds, so that 0.1 + 0.2 ties with 0.3.
auto rankOf(const Route& route) {
  return std::tuple(!route.exists, std::round(route.latency * 1e12), route.hops, -route.bandwidth,
                    route.price);
}

Route extended(const Route& route, const Link& link) {
  return {true, route.hops + 1, route.latency + link.latency, std::min(route.bandwidth, link.bandwidth),
          route.price + link.price};
}

} // namespace

Network::Network(const Pool& pool) : pool_(pool), rows_(isFlat() ? 0 : pool.zones().size()) {
  std::vector<std::pair<ZoneId, LinkId>> ends;
  for (const LinkId id : pool.links().ids()) {
    const Link& link = pool.links()[id];
    ends.emplace_back(link.from, id);
    if (link.to != link.from)
      ends.emplace_back(link.to, id);
  }
  linksAt_ = IdLists<ZoneId, LinkId>::grouped(
      pool.zones().size(), ends, [](auto end) { return end.first; }, [](auto end) { return end.second; });
}

const Route& Network::route(ZoneId from, ZoneId to) const {
  static constexpr Route AtOnce{.exists = true};
  if (from == to || isFlat())
    return AtOnce;
  Row& row = rows_[from.index()];
  std::call_once(row.found, [&] { row.routes = routesFrom(from); });
  return row.routes[to];
}

Transfer Network::transfer(ZoneId from, ZoneId to, double bytes) const {
  return bytes > 0 ? route(from, to).transfer(bytes) : Transfer();
}

IdVector<ZoneId, Route> Network::routesFrom(ZoneId source) const {
  IdVector<ZoneId, Route> routes(pool_.zones().size());
  using Entry = std::pair<decltype(rankOf(Route())), ZoneId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  routes[source].exists = true;
  frontier.emplace(rankOf(routes[source]), source);
  while (!frontier.empty()) {
    const auto [rank, zone] = frontier.top();
    frontier.pop();
    if (rank != rankOf(routes[zone]))
      continue;
    for (const LinkId id : linksAt_[zone]) {
      const ZoneId next = farEnd(pool_.links()[id], zone);
      const Route candidate = extended(routes[zone], pool_.links()[id]);
      if (next && rankOf(candidate) < rankOf(routes[next])) {
        routes[next] = candidate;
        frontier.emplace(rankOf(candidate), next);
      }
    }
  }

  // A direct link beats any detour.
  for (const LinkId id : linksAt_[source]) {
    const ZoneId next = farEnd(pool_.links()[id], source);
    const Route direct = extended(Route(), pool_.links()[id]);
    if (next && next != source && (routes[next].hops > 1 || rankOf(direct) < rankOf(routes[next])))
      routes[next] = direct;
  }
  return routes;
}

} // namespace rsl
