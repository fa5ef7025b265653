#include "planner/select/packing/recreate.h"

#include <numeric>

namespace rsl::selection::packing {
namespace {

/// One step takes out at most so many items, and tries each in about so many bins, however large the problem.
constexpr size_t MostRemoved = 32;
constexpr size_t MostTried = 48;

/// From 0 to 1.
double fillOf(const Bin& bin, const Valuation& valuation) {
  const double size = valuation.sizeOf(valuation.types[valuation.typeOfKind[bin.kind]].capacity);
  return size > 0 ? valuation.sizeOf(bin.load) / size : 0;
}

class Inserter {
public:
  /// Without `random` it tries every bin, and has no noise.
  Inserter(Packing& packing, const Valuation& valuation, SplitMix* random, Budget& budget)
      : packing_(packing), problem_(packing.problem()), valuation_(valuation), random_(random),
        budget_(budget) {}

  /// Bins that have been changed, with their fill before that.
  llvm::SmallVector<std::pair<uint32_t, double>, 16> touched;

  void touch(uint32_t bin) {
    if (random_ && !llvm::is_contained(llvm::make_first_range(touched), bin))
      touched.emplace_back(bin, fillOf(packing_.bin(bin), valuation_));
  }

  void sendHome(llvm::ArrayRef<uint32_t> items) {
    for (const uint32_t item : items) {
      const uint32_t home =
          problem_.items[item].home == Absent ? Absent : packing_.homeBin(problem_.items[item]);
      if (home != Absent && packing_.costOf(item, home)) {
        touch(home);
        packing_.place(item, home);
      }
    }
  }

  void insertAll(llvm::ArrayRef<uint32_t> items) {
    auto addToPending = [&](uint32_t item, double sign) {
      for (size_t dimension = 0; dimension < problem_.dimensions; ++dimension)
        pending_[dimension] += sign * problem_.items[item].demand[dimension];
    };
    auto waiting = llvm::to_vector<32>(
        llvm::make_filter_range(items, [&](uint32_t item) { return packing_.binOf(item) == Absent; }));
    llvm::for_each(waiting, [&](uint32_t item) { addToPending(item, 1); });
    for (const uint32_t item : waiting) {
      if (!random_ && budget_.isOutOfTime())
        return;
      insert(item);
      addToPending(item, -1);
    }
  }

private:
  struct Option {
    uint32_t bin = Absent;
    PackingScore score = {};
    /// Of equal scores, the fuller bin is better.
    double fill = 0;
  };

  void insert(uint32_t item) {
    best_ = {};
    const llvm::ArrayRef<uint32_t> open = packing_.openBins();
    const bool triesAll = !random_ || (open.size() <= MostTried && problem_.kinds.size() <= MostTried);
    if (!triesAll)
      trySome(item);
    if (best_.bin == Absent) {
      llvm::for_each(open, [&](uint32_t bin) { tryBin(item, bin); });
      for (const uint32_t kind : llvm::seq<uint32_t>(0, problem_.kinds.size()))
        tryEmpty(item, kind);
    }
    if (best_.bin == Absent)
      return;
    touch(best_.bin);
    packing_.place(item, best_.bin);
  }

  void trySome(uint32_t item) {
    for (const uint32_t bin : llvm::make_first_range(touched))
      tryBin(item, bin);
    if (const Item& own = problem_.items[item]; own.home != Absent)
      tryBin(item, packing_.homeBin(own));
    const llvm::ArrayRef<uint32_t> open = packing_.openBins();
    for (size_t tries = 0; tries < std::min(open.size(), MostTried); ++tries)
      tryBin(item, open.size() <= MostTried ? open[tries] : random_->among(open));
    const size_t kinds = problem_.kinds.size();
    for (size_t tries = 0; tries < std::min(kinds, MostTried); ++tries)
      tryEmpty(item, kinds <= MostTried ? tries : promisingKind(packing_, valuation_, *random_));
  }

  void tryEmpty(uint32_t item, uint32_t kind) {
    budget_.spend(1);
    if (packing_.emptyCount(kind) > 0 && problem_.allows(problem_.items[item], kind))
      tryBin(item, packing_.emptyBin(kind));
  }

  /// The item's share of a new bin's cost, if the items that are waiting filled it. The whole cost would
  /// always favour the smallest machine.
  double shareOfOpening(const Item& item, uint32_t kind) {
    constexpr double Noise = 0.3;
    double fitting = 1;
    for (size_t dimension = 0; dimension < problem_.dimensions; ++dimension)
      if (item.demand[dimension] > 0 && pending_[dimension] > 0)
        fitting = std::min(fitting, problem_.kinds[kind].capacity[dimension] / pending_[dimension]);
    const double filled = fitting * valuation_.sizeOf(pending_);
    const double size = valuation_.sizeOf(item.demand);
    return (size > 0 && filled > 0 ? size / filled : 1) *
           (random_ ? random_->between(1 - Noise, 1 + Noise) : 1);
  }

  void tryBin(uint32_t item, uint32_t bin) {
    // Passing over a bin now and then varies the result more cheaply than noise on every cost.
    constexpr double BlinkRate = 0.05;
    const std::optional<Figures> added = packing_.costOf(item, bin);
    if (!added || (random_ && best_.bin != Absent && random_->chance(BlinkRate)))
      return;
    const Bin& target = packing_.bin(bin);
    const double share = target.items.empty() ? shareOfOpening(problem_.items[item], target.kind) : 0;
    Option option{bin, packing_.score(), target.items.empty() ? -1 : fillOf(target, valuation_)};
    for (size_t form = 0; form < problem_.forms; ++form)
      option.score.figures[form] += (*added)[form] + (share * problem_.kinds[target.kind].opening[form]);
    budget_.spend(4);
    const int order = best_.bin == Absent ? -1 : compareScores(option.score, best_.score, problem_);
    if (order < 0 || (order == 0 && option.fill > best_.fill))
      best_ = option;
  }

  Packing& packing_;
  const PackingProblem& problem_;
  const Valuation& valuation_;
  SplitMix* random_;
  Budget& budget_;
  /// The demand of the items that are still to come.
  Sizes pending_ = {};
  Option best_;
};

void sortLargestFirst(llvm::MutableArrayRef<uint32_t> items, llvm::function_ref<double(uint32_t)> sizeOf) {
  llvm::SmallVector<std::pair<double, uint32_t>, MostRemoved> keyed;
  for (const uint32_t item : items)
    keyed.emplace_back(-sizeOf(item), item);
  llvm::sort(keyed);
  llvm::copy(llvm::make_second_range(keyed), items.begin());
}

class Ruin {
public:
  Ruin(Packing& packing, const Valuation& valuation, SplitMix& random)
      : packing_(packing), problem_(packing.problem()), valuation_(valuation), random_(random) {}

  llvm::SmallVector<uint32_t, MostRemoved> choose() {
    for (size_t left = std::min<size_t>(packing_.unplaced().size(), 4); left > 0; --left)
      addWithRelatives(random_.among(packing_.unplaced()));
    if (packing_.openBins().empty())
      return items_;
    const size_t way = random_.below(3);
    for (size_t left = 1 + random_.below(way == 0 ? 3 : 6); left > 0; --left) {
      if (way == 0)
        addFrom(roomyBin(packing_, valuation_, random_), 1);
      else if (way == 1)
        addFrom(random_.among(packing_.openBins()), 0.4);
      else
        addWithRelatives(random_.below(problem_.items.size()));
    }
    return items_;
  }

private:
  void add(uint32_t item) {
    if (items_.size() < MostRemoved && !llvm::is_contained(items_, item))
      items_.push_back(item);
  }

  void addFrom(uint32_t bin, double share) {
    const llvm::ArrayRef<uint32_t> items = packing_.bin(bin).items;
    const size_t start = random_.below(items.size());
    for (size_t offset = 0; offset < std::min(items.size(), MostRemoved); ++offset)
      if (random_.chance(share))
        add(items[(start + offset) % items.size()]);
  }

  /// With some of what may be keeping it from a better bin.
  void addWithRelatives(uint32_t item) {
    add(item);
    const Item& own = problem_.items[item];
    if (own.home != Absent && packing_.homeBin(own) != packing_.binOf(item))
      addFrom(packing_.homeBin(own), 0.5);
    if (!own.conflicts.empty())
      add(random_.among<uint32_t>(problem_.conflicts[random_.among<uint32_t>(own.conflicts)].items));
    for (size_t left = std::min<size_t>(own.residues.size(), 3); left > 0; --left)
      add(random_.among<uint32_t>(problem_.residues[random_.among<uint32_t>(own.residues)].items));
  }

  Packing& packing_;
  const PackingProblem& problem_;
  const Valuation& valuation_;
  SplitMix& random_;
  llvm::SmallVector<uint32_t, MostRemoved> items_;
};

} // namespace

uint32_t roomyBin(const Packing& packing, const Valuation& valuation, SplitMix& random) {
  const uint32_t first = random.among(packing.openBins());
  const uint32_t second = random.among(packing.openBins());
  return fillOf(packing.bin(first), valuation) <= fillOf(packing.bin(second), valuation) ? first : second;
}

uint32_t promisingKind(const Packing& packing, const Valuation& valuation, SplitMix& random) {
  const size_t reach = 1 + random.below(valuation.rankedKinds.size());
  const llvm::ArrayRef<uint32_t> kinds =
      valuation.rankedKinds[random.below(random.chance(0.5) ? reach : valuation.rankedKinds.size())];
  const uint32_t kind = random.among(kinds);
  return packing.emptyCount(kind) > 0 ? kind : kinds.front();
}

void packGreedily(Packing& packing, const Valuation& valuation, Budget& budget) {
  const PackingProblem& problem = packing.problem();
  std::vector<uint32_t> items = packing.unplaced();
  sortLargestFirst(items, [&](uint32_t item) { return valuation.sizeOf(problem.items[item].demand); });
  // Those with the least choice go first, or others would take the machines that only they can use.
  std::vector<size_t> choice;
  for (const llvm::BitVector& mask : problem.masks) {
    size_t& machines = choice.emplace_back();
    for (const unsigned kind : mask.set_bits())
      machines += problem.kinds[kind].machines.size();
  }
  std::ranges::stable_sort(items, {},
                           [&](uint32_t item) { return std::bit_width(choice[problem.items[item].mask]); });
  Inserter inserter(packing, valuation, nullptr, budget);
  // Where a machine can no longer hold all that it has, the smallest stay, so that the fewest move.
  inserter.sendHome(llvm::to_vector(llvm::reverse(items)));
  inserter.insertAll(items);
}

void ruinAndRecreate(Packing& packing, const Valuation& valuation, SplitMix& random, Budget& budget,
                     bool isKick) {
  const PackingProblem& problem = packing.problem();
  const PackingScore before = packing.score();
  packing.checkpoint();
  Inserter inserter(packing, valuation, &random, budget);
  llvm::SmallVector<uint32_t, MostRemoved> items = Ruin(packing, valuation, random).choose();
  for (const uint32_t item : items) {
    if (packing.binOf(item) != Absent) {
      inserter.touch(packing.binOf(item));
      packing.remove(item);
    }
  }
  const bool shuffles = random.chance(0.3);
  sortLargestFirst(items, [&](uint32_t item) {
    return shuffles ? random.between(0, 1)
                    : valuation.sizeOf(problem.items[item].demand) * random.between(0.6, 1.4);
  });
  if (random.chance(0.5))
    inserter.sendHome(items);
  inserter.insertAll(items);
  budget.spend(32 + (8 * items.size()));

  if (isKick && packing.unplaced().empty())
    return;

  // Of equal packings, one with fuller and emptier bins is nearer to closing one.
  constexpr double MostForgiven = 0.02;
  double unevenness = 0;
  for (const auto& [bin, was] : inserter.touched) {
    const double now = fillOf(packing.bin(bin), valuation);
    unevenness += (now * now) - (was * was);
  }
  const int order = compareScores(packing.score(), before, problem);
  if (order > 0 || (order == 0 && unevenness < -random.between(0, MostForgiven)))
    packing.rollBack();
}

} // namespace rsl::selection::packing
