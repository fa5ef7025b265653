#pragma once

#include "ir/model/pool.h"

#include <memory>
#include <mutex>

namespace rsl {

struct Transfer {
  /// Unlimited where there is no route.
  double time = 0;
  double cost = 0;
};

/// The way that data takes from one zone to another.
struct Route {
  bool exists = false;
  uint32_t hops = 0;
  double latency = 0;
  double bandwidth = Unlimited;
  double price = 0;

  Transfer transfer(double bytes) const {
    return exists ? Transfer{latency + (bytes / bandwidth), bytes * price} : Transfer{Unlimited, 0};
  }
};

/// Where `link` leads from `zone`, which is one of its ends, if it may be taken that way.
inline ZoneId farEnd(const Link& link, ZoneId zone) {
  if (link.from == zone)
    return link.to;
  return link.oneWay ? ZoneId() : link.from;
}

/// The routes of a pool, found source by source as they are asked for. Safe on several threads.
class Network {
public:
  explicit Network(const Pool& pool);

  const Pool& pool() const { return pool_; }
  /// With no links at all, everything is in reach at once.
  bool isFlat() const { return pool_.links().empty(); }

  /// A direct link if there is one, else any path; of those, least latency, then fewest hops, then most
  /// bandwidth.
  const Route& route(ZoneId from, ZoneId to) const;
  Transfer transfer(ZoneId from, ZoneId to, double bytes) const;

  /// The links with an end in `zone`, in order of declaration.
  llvm::ArrayRef<LinkId> linksAt(ZoneId zone) const { return linksAt_[zone]; }

private:
  struct Row {
    std::once_flag found;
    IdVector<ZoneId, Route> routes;
  };
  IdVector<ZoneId, Route> routesFrom(ZoneId source) const;

  const Pool& pool_;
  IdLists<ZoneId, LinkId> linksAt_;
  mutable std::vector<Row> rows_;
};

} // namespace rsl
