// A plan for a request: what each choice takes, and the path of each connection.
#pragma once

#include "ir/model/request_evaluator.h"
#include "ir/plan/plan.h"

namespace rsl {

struct PlannedPath {
  const Connection* connection = nullptr;
  /// For an end that is a set, the position of its member.
  uint32_t fromMember = 0;
  uint32_t toMember = 0;

  /// From the first end to the second. Without links there are at most two.
  std::vector<ZoneId> zones;
  std::vector<LinkId> links;
  /// What it reserves on each link, in bytes a second.
  double bandwidth = 0;
  SourceRange origin = {};
};

/// What a connection asks of one of its paths.
struct PathDemand {
  ZoneId from;
  ZoneId to;
  double bandwidth = 0;
};

/// `evaluator` has the choices bound. Nothing if an end is no node, or the bandwidth is no amount.
std::optional<PathDemand> demandOf(const PlannedPath& path, const Standpoint& standpoint,
                                   RequestEvaluator& evaluator);
inline void bindPath(const PlannedPath& path, RequestEvaluator& evaluator) {
  evaluator.bindPath(*path.connection, path.zones.front(), path.zones.back(), path.links);
}

/// The choices of the request, or those of one resource with ports.
struct Filling {
  Standpoint standpoint;
  /// What its names start with in the plan, as in "license.".
  std::string prefix;
  /// For each choice, what it takes: one unit, or the members of a set in ascending order.
  std::vector<llvm::SmallVector<OfferUnit, 1>> chosen;
  /// In the order of the connections.
  std::vector<PlannedPath> paths;
  /// Of each choice, in a stored plan.
  std::vector<SourceRange> origins = {};

  const Selection& selection(const Request& request, const Offers& offers) const {
    return standpoint.owner ? *offers.portsOf(standpoint.owner) : request;
  }
  /// Once all is chosen, makes room for a path for each connection, or for each member at its ends.
  void listPaths(const Selection& selection);
  /// What the plan calls the ends of one of its paths.
  std::pair<std::string, std::string> endNames(const PlannedPath& path) const;
};

/// The empty filling for the ports of the `member`th offer that `choice` of `parent` takes.
Filling fillingOfPorts(const Filling& parent, const Choice& choice, size_t member, OfferId offer);

struct RequestPlan {
  PlanHeader header;
  /// Of the objective; 0 if there is none.
  double value = 0;
  /// One for each of the request's.
  std::vector<double> tiebreaks;
  /// The request's own comes first. Each is followed, after those already listed, by those of what it takes.
  /// Places have their effects in this order.
  std::vector<Filling> fillings;
  SourceRange valueOrigin;
};

/// Binds all the choices and the paths of `fillings`.
void bindFillings(llvm::ArrayRef<Filling> fillings, const RequestProblem& problem,
                  RequestEvaluator& evaluator);

/// The positions of the places that are not where they were.
std::vector<size_t> movedPlaces(const RequestPlan& plan, const Request& request);

/// Where a stored plan has each choice of one machine, whatever program it was made for.
Residences readResidences(const JsonValue& root);
/// Where they were before that plan, as far as it says.
std::optional<Residences> readEarlierResidences(const JsonValue& root);

/// With no line break after it.
void writeRequestPlan(llvm::raw_ostream& out, const RequestPlan& plan, const Request& request,
                      const Offers& offers);

/// Ends the read if the plan does not have the request's choices and connections, or names what is not there.
RequestPlan readRequestPlan(const JsonValue& root, const Request& request, const Offers& offers);

} // namespace rsl
