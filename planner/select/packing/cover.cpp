#include "planner/select/packing/cover.h"

#include <numeric>

namespace rsl::selection::packing {
namespace {

double worthOf(const Sizes& amounts, const Sizes& prices, size_t dimensions) {
  return std::inner_product(amounts.begin(), amounts.begin() + dimensions, prices.begin(), 0.0);
}

std::vector<size_t> byValueForMoney(llvm::ArrayRef<MachineType> types, const Sizes& prices,
                                    size_t dimensions) {
  std::vector<double> ratios;
  for (const MachineType& type : types) {
    const double worth = worthOf(type.capacity, prices, dimensions);
    ratios.push_back(worth > 0 ? type.cost / worth : Unlimited);
  }
  std::vector<size_t> order(types.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t type) { return ratios[type]; });
  return order;
}

/// The cheapest fractional fleet whose capacity is worth 1.
struct SurrogateFleet {
  double cost = 0;
  /// Of the last machine that it takes, for each unit of worth.
  double marginalCost = 0;
  Sizes capacity = {};

  SurrogateFleet(llvm::ArrayRef<MachineType> types, const Sizes& worths, size_t dimensions) {
    double wanted = 1;
    for (const size_t index : byValueForMoney(types, worths, dimensions)) {
      const MachineType& type = types[index];
      const double worth = worthOf(type.capacity, worths, dimensions);
      if (worth <= 0 || wanted <= 1e-12)
        break;
      const double taken = std::min(static_cast<double>(type.count), wanted / worth);
      wanted -= taken * worth;
      cost += taken * type.cost;
      marginalCost = type.cost / worth;
      for (size_t dimension = 0; dimension < dimensions; ++dimension)
        capacity[dimension] += taken * type.capacity[dimension];
    }
  }
};

} // namespace

Sizes shadowPrices(llvm::ArrayRef<MachineType> types, const Sizes& demand, size_t dimensions) {
  // The steps add up to enough to move any share to any other, and end at a ten-thousandth.
  constexpr int Rounds = 120;
  constexpr double Decay = 0.93;
  Sizes shares{};
  for (size_t dimension = 0; dimension < dimensions; ++dimension)
    shares[dimension] = demand[dimension] > 0 ? 1 : 0;
  Sizes prices{};
  double best = 0;
  double step = 0.9;
  for (int round = 0; round < Rounds; ++round, step *= Decay) {
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    Sizes worths{};
    for (size_t dimension = 0; dimension < dimensions; ++dimension)
      worths[dimension] = shares[dimension] > 0 ? shares[dimension] / total / demand[dimension] : 0;
    const SurrogateFleet fleet(types, worths, dimensions);
    if (fleet.cost > best) {
      best = fleet.cost;
      std::ranges::transform(worths, prices.begin(),
                             [&](double worth) { return worth * fleet.marginalCost; });
    }
    // What that fleet is short of gains weight.
    for (size_t dimension = 0; dimension < dimensions; ++dimension)
      shares[dimension] *= fleet.capacity[dimension] < demand[dimension] ? 1 + step : 1 / (1 + step);
  }
  return prices;
}

Cover::Cover(std::vector<MachineType> types, const Sizes& prices, size_t dimensions)
    : types_(std::move(types)), prices_(prices), dimensions_(dimensions),
      order_(byValueForMoney(types_, prices, dimensions)), tails_(types_.size() + 1), counts_(types_.size()) {
  tails_.back().unitCost.fill(Unlimited);
  for (const size_t position : llvm::reverse(llvm::seq<size_t>(0, types_.size()))) {
    const MachineType& type = types_[order_[position]];
    const auto count = static_cast<double>(type.count);
    Tail& tail = tails_[position] = tails_[position + 1];
    if (type.count == 0)
      continue;
    tail.machineCost = std::min(tail.machineCost, type.cost);
    tail.discount += count * std::max(0.0, worthOf(type.capacity, prices, dimensions) - type.cost);
    for (size_t dimension = 0; dimension < dimensions; ++dimension) {
      tail.capacity[dimension] += count * type.capacity[dimension];
      if (type.capacity[dimension] > 0)
        tail.unitCost[dimension] = std::min(tail.unitCost[dimension], type.cost / type.capacity[dimension]);
    }
  }
}

double Cover::boundFrom(size_t position, const Sizes& need) const {
  // A bound must never be too high, so it gives away far more than rounding can add.
  constexpr double Safe = 1 - 1e-7;
  const Tail& tail = tails_[position];
  double least = 0;
  double worth = 0;
  for (size_t dimension = 0; dimension < dimensions_; ++dimension) {
    const double wanted = (need[dimension] * Safe) - slack_[dimension];
    if (wanted <= 0)
      continue;
    if (wanted > tail.capacity[dimension])
      return Unlimited;
    least = std::max({least, tail.machineCost, wanted * tail.unitCost[dimension]});
    worth += wanted * prices_[dimension];
  }
  return std::max(least, worth - tail.discount);
}

bool Cover::search(const Sizes& demand, llvm::ArrayRef<size_t> taken, double limit, size_t steps,
                   Budget& budget, Visitor visit) {
  std::tie(taken_, limit_, stepsLeft_, visit_) = std::tie(taken, limit, steps, visit);
  // Each place may overfill its machine by what a comparison forgives.
  for (size_t dimension = 0; dimension < dimensions_; ++dimension)
    slack_[dimension] = 1e-8 * std::max(1.0, demand[dimension]);
  extend(0, demand, 0);
  slack_ = {};
  budget.spend(2 * (steps - stepsLeft_));
  return stepsLeft_ > 0;
}

void Cover::extend(size_t position, const Sizes& need, double cost) {
  stepsLeft_ -= std::min<size_t>(stepsLeft_, 1);
  if (stepsLeft_ == 0 || cost + boundFrom(position, need) >= limit_)
    return;
  bool isCovered = true;
  for (size_t dimension = 0; dimension < dimensions_; ++dimension)
    isCovered &= need[dimension] <= slack_[dimension];
  if (isCovered)
    limit_ = visit_(counts_, cost);
  if (isCovered || position == order_.size())
    return;

  const size_t index = order_[position];
  const MachineType& type = types_[index];
  double useful = 0;
  for (size_t dimension = 0; dimension < dimensions_; ++dimension)
    if (type.capacity[dimension] > 0)
      useful = std::max(useful, std::ceil((need[dimension] - slack_[dimension]) / type.capacity[dimension]));
  const size_t left = type.count - (taken_.empty() ? 0 : taken_[index]);
  for (auto count = static_cast<size_t>(std::min(useful, static_cast<double>(left))) + 1;
       count-- > 0 && stepsLeft_ > 0 && limit_ > cost;) {
    Sizes rest = need;
    for (size_t dimension = 0; dimension < dimensions_; ++dimension)
      rest[dimension] -= static_cast<double>(count) * type.capacity[dimension];
    counts_[index] = count;
    extend(position + 1, rest, cost + (static_cast<double>(count) * type.cost));
  }
  counts_[index] = 0;
}

Valuation::Valuation(const PackingProblem& problem) {
  const size_t dimensions = problem.dimensions;
  llvm::BitVector isUsable(problem.kinds.size());
  for (const llvm::BitVector& mask : problem.masks)
    isUsable |= mask;
  for (uint32_t form = 0; form < problem.criteria && pricedForm == Absent; ++form)
    if (llvm::any_of(problem.kinds, [&](const BinKind& kind) { return kind.opening[form] > 0; }))
      pricedForm = form;
  for (const Item& item : problem.items)
    std::ranges::transform(demand, item.demand, demand.begin(), std::plus());
  demand[dimensions] = 1;
  for (const ConflictSet& conflict : problem.conflicts)
    demand[dimensions] = std::max(demand[dimensions], static_cast<double>(conflict.items.size()));

  std::map<std::pair<Sizes, double>, uint32_t> known;
  for (const auto [index, kind] : llvm::enumerate(problem.kinds)) {
    MachineType type{{}, pricedForm == Absent ? 0 : std::max(0.0, kind.opening[pricedForm])};
    // More than all the items need is worth no more, and may be unlimited.
    for (size_t dimension = 0; dimension < dimensions; ++dimension)
      type.capacity[dimension] = std::clamp(kind.capacity[dimension], 0.0, demand[dimension]);
    type.capacity[dimensions] = 1;
    const auto [entry, isNew] = known.try_emplace({type.capacity, type.cost}, types.size());
    if (isNew)
      types.push_back(type);
    types[typeOfKind.emplace_back(entry->second)].count += isUsable.test(index) ? kind.machines.size() : 0;
  }

  prices = shadowPrices(types, demand, dimensions + 1);
  // A dimension that costs nothing overall can still be what fills one machine.
  constexpr double LeastShare = 0.1;
  const double total = worthOf(demand, prices, dimensions);
  for (size_t dimension = 0; dimension < dimensions; ++dimension)
    if (demand[dimension] > 0)
      weights[dimension] = (total > 0 ? prices[dimension] / total : 0) + (LeastShare / demand[dimension]);

  std::vector<std::vector<uint32_t>> kindsOfType(types.size());
  for (const unsigned kind : isUsable.set_bits())
    kindsOfType[typeOfKind[kind]].push_back(kind);
  for (const size_t type : byValueForMoney(types, weights, dimensions)) {
    std::ranges::stable_sort(kindsOfType[type], std::greater(),
                             [&](uint32_t kind) { return problem.kinds[kind].machines.size(); });
    if (!kindsOfType[type].empty())
      rankedKinds.push_back(std::move(kindsOfType[type]));
  }
}

} // namespace rsl::selection::packing
