// Fleets: so many machines of each type that their capacities add up to a demand. No packing costs less than
// the cheapest fleet, and with many small items the best one often costs just that.
#pragma once

#include "planner/select/budget.h"
#include "planner/select/packing/problem.h"

namespace rsl::selection::packing {

struct MachineType {
  Sizes capacity = {};
  /// Not negative.
  double cost = 0;
  size_t count = 0;
};

/// What a unit of each dimension is worth in the cheapest fractional fleet: the duals of that linear program,
/// as nearly as a search over surrogate constraints finds them. Any prices give a valid bound.
Sizes shadowPrices(llvm::ArrayRef<MachineType> types, const Sizes& demand, size_t dimensions);

class Cover {
public:
  /// Hears how many of each type a fleet has, and its cost. Returns the cost to stay below from then on.
  using Visitor = llvm::function_ref<double(llvm::ArrayRef<size_t> counts, double cost)>;

  Cover(std::vector<MachineType> types, const Sizes& prices, size_t dimensions);

  /// The Lagrangian bound; unlimited if all the machines together are too few.
  double bound(const Sizes& demand) const { return boundFrom(0, demand); }
  /// Visits the fleets that cost less than `limit` and do without `taken` of each type. Returns whether
  /// `steps` were enough to come to the end.
  bool search(const Sizes& demand, llvm::ArrayRef<size_t> taken, double limit, size_t steps, Budget& budget,
              Visitor visit);

private:
  /// What the types from some position on have between them.
  struct Tail {
    Sizes capacity = {};
    /// The least cost of a unit, and of a machine.
    Sizes unitCost = {};
    double machineCost = Unlimited;
    /// How far their costs fall short of their worth at the prices.
    double discount = 0;
  };

  double boundFrom(size_t position, const Sizes& need) const;
  void extend(size_t position, const Sizes& need, double cost);

  std::vector<MachineType> types_;
  Sizes prices_;
  size_t dimensions_;
  /// Of the types, the best value for money first.
  std::vector<size_t> order_;
  std::vector<Tail> tails_;

  // Of the search under way.
  llvm::ArrayRef<size_t> taken_;
  std::vector<size_t> counts_;
  Sizes slack_ = {};
  double limit_ = 0;
  size_t stepsLeft_ = 0;
  Visitor visit_;
};

/// What the searches share of a problem's capacities and costs.
struct Valuation {
  explicit Valuation(const PackingProblem& problem);

  /// The first criterion in which machines cost something; absent if there is none.
  uint32_t pricedForm = Absent;
  /// Of all the items, and after those dimensions the fewest machines that keep them apart.
  Sizes demand = {};
  /// Kinds that differ only in what a fleet does not see are one type.
  std::vector<MachineType> types;
  std::vector<uint32_t> typeOfKind;
  /// For each type that an item may use, the best value for money first: its kinds, the most numerous first.
  std::vector<std::vector<uint32_t>> rankedKinds;
  Sizes prices = {};
  /// Make amounts of the dimensions comparable: like the prices, but none is 0.
  Sizes weights = {};

  double sizeOf(const Sizes& amounts) const {
    double size = 0;
    for (size_t dimension = 0; dimension < MostDimensions; ++dimension)
      size += weights[dimension] * amounts[dimension];
    return size;
  }
};

} // namespace rsl::selection::packing
