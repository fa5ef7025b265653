#include "planner/select/packing/refleet.h"

#include "planner/select/packing/overload.h"
#include "planner/select/packing/recreate.h"

#include <llvm/ADT/MapVector.h>

namespace rsl::selection::packing {
namespace {

/// Enough that their spare room adds up to the difference between two fleets, and few enough for quick steps.
constexpr size_t MostBinsEmptied = 16;
constexpr size_t MostOtherKinds = 6;
constexpr size_t MostFleetSteps = 2000;

/// How many bins of each kind.
using Fleet = llvm::SmallMapVector<uint32_t, size_t, 16>;

class Refleeting {
public:
  Refleeting(Packing& packing, const Valuation& valuation, SplitMix& random, Budget& budget)
      : packing_(packing), problem_(packing.problem()), valuation_(valuation), random_(random),
        budget_(budget) {}

  void run() {
    const PackingScore before = packing_.score();
    chooseBins();
    const std::optional<Fleet> fleet = before.unplaced > 0 ? fleetWithOneMore() : cheaperFleet();
    if (!fleet)
      return;
    packing_.checkpoint();
    if (!repack(*fleet) || compareScores(packing_.score(), before, problem_) >= 0)
      packing_.rollBack();
  }

private:
  void chooseBins() {
    const size_t open = packing_.openBins().size();
    const size_t wanted = std::min(open, 2 + random_.below(MostBinsEmptied - 1));
    if (wanted == open)
      llvm::append_range(emptied_, packing_.openBins());
    while (emptied_.size() < wanted)
      if (const uint32_t bin = roomyBin(packing_, valuation_, random_); !llvm::is_contained(emptied_, bin))
        emptied_.push_back(bin);
    for (const uint32_t bin : emptied_) {
      ++current_[packing_.bin(bin).kind];
      llvm::append_range(items_, packing_.bin(bin).items);
    }
    budget_.spend(32 + (8 * emptied_.size()) + (2 * items_.size()));
  }

  std::optional<Fleet> fleetWithOneMore() {
    const uint32_t item = items_.emplace_back(random_.among(packing_.unplaced()));
    Fleet fleet = current_;
    for (size_t tries = 0; tries < MostOtherKinds; ++tries)
      if (const uint32_t kind = promisingKind(packing_, valuation_, random_); packing_.emptyCount(kind) > 0)
        fleet[kind] = current_.lookup(kind) + 1;
    const bool hasAPlace = llvm::any_of(
        fleet, [&](const auto& each) { return problem_.allows(problem_.items[item], each.first); });
    return hasAPlace ? std::optional(fleet) : std::nullopt;
  }

  /// Whether a criterion before the machines' cost depends on where the item is, so that shuffling would
  /// lose.
  bool isAnchored(uint32_t item) const {
    return llvm::any_of(problem_.items[item].charges, [&](const Charge& charge) {
      return charge.form < valuation_.pricedForm && (charge.table != Absent || charge.home != Absent);
    });
  }

  const MachineType& typeOf(uint32_t kind) const { return valuation_.types[valuation_.typeOfKind[kind]]; }

  /// Of those that cost less and have the capacity, about the one with the most to spare.
  std::optional<Fleet> cheaperFleet() {
    if (valuation_.pricedForm == Absent ||
        llvm::any_of(items_, [&](uint32_t item) { return isAnchored(item); }))
      return std::nullopt;
    Fleet choice = current_;
    for (size_t tries = 0; tries < MostOtherKinds; ++tries)
      choice.try_emplace(promisingKind(packing_, valuation_, random_), 0);
    double limit = -2 * problem_.noise[valuation_.pricedForm];
    std::vector<MachineType> types;
    for (const auto& [kind, count] : choice) {
      types.push_back(typeOf(kind));
      types.back().count = std::min(count + packing_.emptyCount(kind), MostBinsAtOnce);
      limit += static_cast<double>(count) * types.back().cost;
    }
    Sizes demand{};
    for (const uint32_t bin : emptied_)
      std::ranges::transform(demand, packing_.bin(bin).load, demand.begin(), std::plus());
    demand[problem_.dimensions] = 1;

    double leastTightness = Unlimited;
    const double noise = random_.chance(0.5) ? 0.002 : 0.05;
    Cover(types, valuation_.prices, problem_.dimensions + 1)
        .search(demand, {}, limit, MostFleetSteps, budget_,
                [&](llvm::ArrayRef<size_t> counts, double /*cost*/) {
                  if (const double tightness = tightnessOf(counts, types, demand) + random_.between(0, noise);
                      tightness < leastTightness) {
                    leastTightness = tightness;
                    llvm::copy(counts, llvm::make_second_range(choice).begin());
                  }
                  return limit;
                });
    budget_.spend(32 * types.size());
    return leastTightness < Unlimited ? std::optional(choice) : std::nullopt;
  }

  /// The greatest share of a dimension that the demand takes; unlimited for too many bins.
  double tightnessOf(llvm::ArrayRef<size_t> counts, llvm::ArrayRef<MachineType> types,
                     const Sizes& demand) const {
    Sizes capacity{};
    for (const auto [count, type] : llvm::zip(counts, types))
      for (size_t dimension = 0; dimension <= problem_.dimensions; ++dimension)
        capacity[dimension] += static_cast<double>(count) * type.capacity[dimension];
    double tightness = capacity[problem_.dimensions] > MostBinsAtOnce ? Unlimited : 0;
    for (size_t dimension = 0; dimension < problem_.dimensions; ++dimension)
      if (demand[dimension] > 0)
        tightness = std::max(tightness, demand[dimension] / capacity[dimension]);
    return tightness;
  }

  bool repack(Fleet fleet) {
    // The bins that stay start with what they have. Those that go are the emptiest.
    std::ranges::stable_sort(emptied_, std::greater(),
                             [&](uint32_t bin) { return valuation_.sizeOf(packing_.bin(bin).load); });
    std::vector<uint32_t> bins;
    for (const uint32_t bin : emptied_) {
      if (size_t& left = fleet[packing_.bin(bin).kind]; left > 0) {
        --left;
        bins.push_back(bin);
      }
    }
    for (const auto& [kind, count] : fleet)
      for (const size_t nth : llvm::seq<size_t>(0, count))
        bins.push_back(packing_.emptyBin(kind, nth));
    std::ranges::stable_sort(items_, std::greater(),
                             [&](uint32_t item) { return valuation_.sizeOf(problem_.items[item].demand); });
    std::vector<uint32_t> start;
    for (const uint32_t item : items_) {
      const auto kept = llvm::find(bins, packing_.binOf(item));
      start.push_back(kept == bins.end() ? Absent : kept - bins.begin());
      if (packing_.binOf(item) != Absent)
        packing_.remove(item);
    }

    // Most tries are short, and each length gets about the same share of the work.
    size_t steps = 16 + items_.size();
    for (int doublings = 0; doublings < 6 && random_.chance(0.4); ++doublings)
      steps *= 2;
    const std::optional<std::vector<uint32_t>> positions =
        workOffOverload(packing_, items_, bins, start, steps, random_, budget_);
    if (!positions)
      return false;
    for (const auto [item, position] : llvm::zip(items_, *positions)) {
      if (!packing_.costOf(item, bins[position]))
        return false;
      packing_.place(item, bins[position]);
    }
    return true;
  }

  Packing& packing_;
  const PackingProblem& problem_;
  const Valuation& valuation_;
  SplitMix& random_;
  Budget& budget_;
  llvm::SmallVector<uint32_t, MostBinsEmptied> emptied_;
  Fleet current_;
  std::vector<uint32_t> items_;
};

} // namespace

void refleet(Packing& packing, const Valuation& valuation, SplitMix& random, Budget& budget) {
  Refleeting(packing, valuation, random, budget).run();
}

} // namespace rsl::selection::packing
