// A bound for several goals. Under one share of the costs, with one input of every join followed, a plan
// contains a directed Steiner tree from the givens to the goals. The trees of all the shares together cost no
// more than it.
#pragma once

#include "planner/deploy/relaxation.h"

namespace rsl {

struct SteinerBound {
  double cost = 0;
  /// For each share, the actions of its cheapest tree. None where the goals are too many to find that.
  std::vector<std::vector<GroundId>> trees;
  uint64_t work = 0;
};

/// Every goal must be in reach.
SteinerBound findSteinerBound(const RelaxedGraph& relaxation);

} // namespace rsl
