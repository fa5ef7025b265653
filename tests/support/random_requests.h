// Small requests, with their pools, that exhaustive search can settle.
#pragma once

#include "tests/support/dice.h"

#include <string>

namespace rsl::test {

/// Picks with policies that read each other, and resources with ports.
std::string randomGang(Dice& dice);
/// One or two sets, with aggregates in the conditions and the objective.
std::string randomSet(Dice& dice);
/// Places with effects, and connections that contend for links.
std::string randomRecipe(Dice& dice);

/// A program in two spellings: with nodes that have a `count`, and with a node for each of their machines.
struct Twins {
  std::string counted;
  std::string spelt;
};
/// Places with sizes, replicas, conflicts, limits and several criteria.
Twins randomPlacement(Dice& dice);
/// A chain of components, on nodes that are too small for all of them.
Twins randomDeployment(Dice& dice);

} // namespace rsl::test
