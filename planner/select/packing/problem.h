// A request of places as vector bin packing: items, and bins of several kinds that cost something to open.
//
//   structure    finds capacities, conflicts and linear forms in the request's expressions
//   formulation  makes the problem of those, with what machine_survey finds of each machine
//   packing      an assignment that can be changed item by item
//   cover        the cheapest machines with enough capacity between them: the bound
//   recreate     the greedy start, and ruin and recreate
//   refleet      swaps some machines for cheaper ones, and works off the overload
//   exact        branch and bound
//   solver       takes turns between the last three
#pragma once

#include "ir/model/request_evaluator.h"

#include <llvm/ADT/BitVector.h>

namespace rsl::selection::packing {

constexpr uint32_t Absent = ~0U;

/// Fixed, so that the inner loops allocate nothing. A request with more is left to the general search.
constexpr size_t MostDimensions = 7;
constexpr size_t MostForms = 8;

/// By dimension. The one after the problem's last is for `Cover`, which counts machines in it.
using Sizes = std::array<double, MostDimensions + 1>;
/// By linear form: the criteria in their order, and then the limits.
using Figures = std::array<double, MostForms>;

/// Machines that nothing in the request tells apart.
struct BinKind {
  size_t count = 0;
  /// The first of them, and no more than there are items.
  std::vector<OfferUnit> machines;
  Sizes capacity = {};
  /// What one adds to each form if it is used.
  Figures opening = {};
};

/// What an item adds to a form: `weight` times its kind's entry in a table, or `weight` unless it is at home.
struct Charge {
  uint32_t form = 0;
  double weight = 0;
  uint32_t table = Absent;
  /// Absent if that machine is gone.
  uint32_t home = Absent;

  bool operator==(const Charge&) const = default;
};

/// A place `needs` that much to be left of a dimension when its turn comes, and `takes` some.
struct Draw {
  uint32_t place = 0;
  uint32_t dimension = 0;
  double needs = -Unlimited;
  double takes = 0;
};

/// A place, or several that must share a machine.
struct Item {
  llvm::SmallVector<uint32_t, 1> places;
  /// What it takes and is sure to find there.
  Sizes demand = {};
  /// Only if the order of the places on a machine matters.
  std::vector<Draw> draws;
  /// Among the problem's `masks`: the kinds that it may have.
  uint32_t mask = 0;
  /// The kind of the one machine on which it is running.
  uint32_t home = Absent;
  llvm::SmallVector<Charge, 1> charges;
  /// Those that it is in.
  llvm::SmallVector<uint32_t, 2> conflicts;
  llvm::SmallVector<uint32_t, 2> residues;
};

/// Items no two of which share a machine; or, with a table, the value that their kinds have in it.
struct ConflictSet {
  std::vector<uint32_t> items;
  uint32_t table = Absent;
};

/// An expression with none of those shapes, which the plain evaluator judges once its items are all placed.
struct Residue {
  const Expr* expr = nullptr;
  std::vector<uint32_t> items;
  /// Absent for a condition.
  uint32_t form = Absent;
  double weight = 0;
};

struct PackingProblem {
  const RequestProblem& request;
  /// One for each dimension.
  std::vector<Symbol> attributes;
  size_t dimensions = attributes.size();
  std::vector<Item> items = {};
  std::vector<BinKind> kinds = {};
  /// These two are by kind.
  std::vector<llvm::BitVector> masks = {};
  std::vector<std::vector<double>> tables = {};
  std::vector<ConflictSet> conflicts = {};
  std::vector<Residue> residues = {};

  /// The criteria are to be least, each before the next. The other forms must not be above 0.
  size_t criteria = 0;
  size_t forms = 0;
  Figures constants = {};
  /// A difference in a form up to this is rounding.
  Figures noise = {};
  /// Whether two places must both share a machine and not.
  bool isContradictory = false;

  bool allows(const Item& item, uint32_t kind) const { return masks[item.mask][kind]; }
  double chargeOn(const Charge& charge, uint32_t kind) const {
    if (charge.table != Absent)
      return charge.weight * tables[charge.table][kind];
    return kind == charge.home ? 0 : charge.weight;
  }
  /// Whether `demand` fits beside `load`. It forgives less rounding than the verifier does.
  bool hasRoom(const Sizes& capacity, const Sizes& load, const Sizes& demand) const {
    for (size_t dimension = 0; dimension < dimensions; ++dimension)
      if (demand[dimension] > 0 && !isEnough(capacity[dimension] - load[dimension], demand[dimension]))
        return false;
    return true;
  }
  static bool isEnough(double left, double wanted) {
    return left >= wanted - (5e-10 * std::max(1.0, wanted));
  }
};

} // namespace rsl::selection::packing
