// Why a request has no binding.
#pragma once

#include "planner/select/selector.h"

namespace rsl::selection {

/// One thing that a request, or a resource with ports, insists on, besides the number of its picks.
struct Obstacle {
  enum class Kind : uint8_t { Condition, PlaceCondition, Policies, Connection, Objective };

  Kind kind;
  /// Of the choice, if it has one; and of the condition or the connection.
  uint32_t choice = None;
  uint32_t index = None;
  SourceRange origin;
  /// The resources that share the statement; none if it is the request's.
  llvm::SmallVector<OfferId, 1> owners = {};

  /// Whether there is a binding without it and with all the rest.
  bool isEnoughToDrop = false;
  /// If so, and it compares a measure with an amount: how near that can come.
  std::optional<double> nearest = {};
};

/// Only so many are worth reading, so only those get their remedy.
constexpr size_t MostObstaclesShown = 24;

struct Obstruction {
  /// No binding meets all of these, and none of them can be spared. If there are none, there are too few
  /// offers.
  std::vector<Obstacle> obstacles;
  /// Whether it is proved that no fewer conflict.
  bool isSmallest = false;
};

/// An attribute of which the places take more than the machines have between them, in the unit of their ads.
struct Shortfall {
  Symbol attribute;
  double taken = 0;
  double offered = 0;
};

/// The obstacles behind a shortfall would be a condition for each place. Nothing where those are few, or
/// where some place has no machine even alone, since that says more.
std::optional<Shortfall> findShortfall(const RequestProblem& problem, const SearchOptions& options);

/// `problem` is proved to have no binding.
Obstruction findObstruction(const RequestProblem& problem, Sieve& sieve, Options options);

} // namespace rsl::selection
