#pragma once

#include "ir/plan/request_plan.h"
#include "planner/select/budget.h"
#include "planner/select/path_table.h"

namespace rsl::selection {

/// Goes through the ways to give some connections a simple path each, within the bandwidth of the links.
/// Short paths come first.
class Router {
public:
  struct Demand {
    ZoneId from;
    ZoneId to;
    /// Has its bandwidth, and gets the rest.
    PlannedPath* path;
    /// Null if there is none for that bandwidth.
    const PathTable* table;
    /// Whether any expression measures the path.
    bool isMeasured;
  };

  class Listener {
  public:
    virtual ~Listener() = default;
    /// Whether to go on with a path that has come to `at`. With no zone, it hears that the path is given up.
    virtual bool isPromising(size_t demand, ZoneId at, const Route& soFar) = 0;
    virtual void onRouted() = 0;
    virtual bool mustStop() = 0;
  };

  Router(const RequestProblem& problem, Budget& budget);

  void route(llvm::ArrayRef<Demand> demands, Listener& listener);

private:
  void routeFrom(size_t index);
  /// Returns false if no other path for this demand can make a difference.
  bool extend(size_t index, const PathsTo& paths, const Route& soFar);
  bool hasRoom(LinkId link, double bandwidth) const {
    return carries(pool_.links()[link], load_[link] + bandwidth);
  }
  bool isClear(const Demand& demand, const PathsTo& paths) const;
  bool isCutTooThin(const PathsTo& paths) const;

  const RequestProblem& problem_;
  const Pool& pool_;
  Budget& budget_;
  IdVector<LinkId, double> load_;

  llvm::ArrayRef<Demand> demands_;
  Listener* listener_ = nullptr;
  /// How often a link was passed over because of what the demands themselves have reserved.
  uint64_t contentions_ = 0;
  bool isHopeless_ = false;
};

} // namespace rsl::selection
