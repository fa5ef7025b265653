#include "planner/select/packing/overload.h"

namespace rsl::selection::packing {
namespace {

class Breakout {
public:
  Breakout(const Packing& packing, llvm::ArrayRef<uint32_t> items, llvm::ArrayRef<uint32_t> bins,
           SplitMix& random, Budget& budget)
      : packing_(packing), problem_(packing.problem()), dimensions_(problem_.dimensions), random_(random),
        budget_(budget), pieces_(items.size()), slots_(bins.size()), slotOf_(items.size(), Absent) {
    Sizes total{};
    for (const auto [piece, item] : llvm::zip(pieces_, items)) {
      piece.demand = problem_.items[item].demand;
      std::ranges::transform(total, piece.demand, total.begin(), std::plus());
    }
    for (size_t dimension = 0; dimension < dimensions_; ++dimension)
      unitWeights_[dimension] = total[dimension] > 0 ? 1 / total[dimension] : 0;
    for (const auto [slot, bin] : llvm::zip(slots_, bins)) {
      slot.kind = packing.bin(bin).kind;
      slot.weights = unitWeights_;
      for (size_t dimension = 0; dimension < dimensions_; ++dimension)
        slot.excess[dimension] = -std::max(0.0, problem_.kinds[slot.kind].capacity[dimension]) - 1e-10;
    }
    for (const auto [index, item] : llvm::enumerate(items))
      findRoomAndRivals(pieces_[index], item, items);
  }

  std::optional<std::vector<uint32_t>> run(llvm::ArrayRef<uint32_t> start, size_t steps) {
    for (const auto [piece, slot] : llvm::enumerate(start))
      if (slot != Absent)
        put(piece, slot);
    for (const auto [piece, slot] : llvm::enumerate(start))
      if (slot == Absent && !putBest(piece))
        return std::nullopt;
    for (step_ = 1; step_ <= steps && !budget_.isOutOfTime(); ++step_) {
      llvm::SmallVector<uint32_t, MostBinsAtOnce> overloaded;
      for (const auto [index, slot] : llvm::enumerate(slots_))
        if (penaltyOf(slot, slot.excess) > 0)
          overloaded.push_back(index);
      if (overloaded.empty())
        return slotOf_;
      relieve(random_.among<uint32_t>(overloaded));
    }
    return std::nullopt;
  }

private:
  struct Piece {
    Sizes demand = {};
    /// The slots that it may have, whatever the other pieces do.
    uint32_t allowed = 0;
    /// The pieces that it has a conflict with, and the table of that conflict.
    llvm::SmallVector<std::pair<uint32_t, uint32_t>, 2> rivals;
    size_t frozenUntil = 0;
  };
  struct Slot {
    uint32_t kind = 0;
    /// Load less capacity.
    Sizes excess = {};
    Sizes weights = {};
    std::vector<uint32_t> pieces;
  };
  struct Exchange {
    double change = Unlimited;
    uint32_t piece = Absent;
    uint32_t to = Absent;
    /// The piece that goes the other way, if one does.
    uint32_t partner = Absent;
  };

  void findRoomAndRivals(Piece& piece, uint32_t item, llvm::ArrayRef<uint32_t> items) {
    const Item& own = problem_.items[item];
    for (const auto [index, slot] : llvm::enumerate(slots_))
      if (problem_.allows(own, slot.kind) &&
          problem_.hasRoom(problem_.kinds[slot.kind].capacity, {}, own.demand))
        piece.allowed |= 1U << index;
    budget_.spend(slots_.size() + (own.conflicts.size() * items.size()));
    for (const uint32_t id : own.conflicts) {
      const ConflictSet& conflict = problem_.conflicts[id];
      for (const auto [index, other] : llvm::enumerate(items))
        if (other != item && llvm::is_contained(problem_.items[other].conflicts, id))
          piece.rivals.emplace_back(index, conflict.table);
      for (const uint32_t other :
           conflict.table == Absent ? llvm::ArrayRef<uint32_t>() : llvm::ArrayRef(conflict.items))
        if (packing_.binOf(other) != Absent)
          piece.allowed &=
              ~slotsLike(packing_.bin(packing_.binOf(other)).kind, problem_.tables[conflict.table]);
    }
  }

  uint32_t slotsLike(uint32_t kind, llvm::ArrayRef<double> labels) const {
    uint32_t like = 0;
    for (const auto [index, slot] : llvm::enumerate(slots_))
      like |= labels[slot.kind] == labels[kind] ? 1U << index : 0;
    return like;
  }

  /// While `successor` takes the slot that `mover` has now.
  bool mayGo(uint32_t mover, uint32_t to, uint32_t successor) const {
    return llvm::none_of(pieces_[mover].rivals, [&](const std::pair<uint32_t, uint32_t>& each) {
      const auto [rival, table] = each;
      const uint32_t there = slotOf_[rival == successor ? mover : rival];
      if (there == Absent || table == Absent)
        return there == to;
      return problem_.tables[table][slots_[there].kind] == problem_.tables[table][slots_[to].kind];
    });
  }

  bool isAllowed(uint32_t piece, uint32_t slot) const { return (pieces_[piece].allowed >> slot & 1U) != 0; }

  double penaltyOf(const Slot& slot, const Sizes& excess) const {
    double penalty = 0;
    for (size_t dimension = 0; dimension < dimensions_; ++dimension)
      penalty += slot.weights[dimension] * std::max(0.0, excess[dimension]);
    return penalty;
  }

  Sizes shifted(const Sizes& excess, const Sizes& demand, double sign) const {
    Sizes result = excess;
    for (size_t dimension = 0; dimension < dimensions_; ++dimension)
      result[dimension] += sign * demand[dimension];
    return result;
  }

  void put(uint32_t piece, uint32_t to) {
    if (const uint32_t from = std::exchange(slotOf_[piece], to); from != Absent) {
      std::erase(slots_[from].pieces, piece);
      slots_[from].excess = shifted(slots_[from].excess, pieces_[piece].demand, -1);
    }
    slots_[to].pieces.push_back(piece);
    slots_[to].excess = shifted(slots_[to].excess, pieces_[piece].demand, 1);
  }

  bool putBest(uint32_t piece) {
    Exchange best;
    for (const auto [index, slot] : llvm::enumerate(slots_)) {
      const double change =
          penaltyOf(slot, shifted(slot.excess, pieces_[piece].demand, 1)) - penaltyOf(slot, slot.excess);
      if (change < best.change && isAllowed(piece, index) && mayGo(piece, index, Absent))
        best = {change, piece, static_cast<uint32_t>(index)};
    }
    budget_.spend(slots_.size());
    if (best.to != Absent)
      put(piece, best.to);
    return best.to != Absent;
  }

  void findBestExchange(uint32_t piece, uint32_t to, Exchange& best) const {
    const uint32_t from = slotOf_[piece];
    const Slot& source = slots_[from];
    const Slot& target = slots_[to];
    const Sizes without = shifted(source.excess, pieces_[piece].demand, -1);
    const Sizes with = shifted(target.excess, pieces_[piece].demand, 1);
    const double now = penaltyOf(source, source.excess) + penaltyOf(target, target.excess);
    if (const double change = penaltyOf(source, without) + penaltyOf(target, with) - now;
        change < best.change && mayGo(piece, to, Absent))
      best = {change, piece, to};
    for (const uint32_t partner : target.pieces) {
      const Piece& other = pieces_[partner];
      double change = -now;
      for (size_t dimension = 0; dimension < dimensions_; ++dimension)
        change += (source.weights[dimension] * std::max(0.0, without[dimension] + other.demand[dimension])) +
                  (target.weights[dimension] * std::max(0.0, with[dimension] - other.demand[dimension]));
      if (change < best.change && other.frozenUntil < step_ && other.demand != pieces_[piece].demand &&
          isAllowed(partner, from) && mayGo(piece, to, partner) && mayGo(partner, from, piece))
        best = {change, piece, to, partner};
    }
    budget_.spend(3 + (target.pieces.size() / 2));
  }

  void relieve(uint32_t from) {
    // A machine may hold hundreds of small items, and a sample of them does as well.
    constexpr size_t MostTried = 16;
    Exchange best;
    const llvm::ArrayRef<uint32_t> pieces = slots_[from].pieces;
    const size_t first = random_.below(pieces.size());
    for (size_t offset = 0; offset < std::min(pieces.size(), MostTried); ++offset) {
      const uint32_t piece = pieces[(first + offset) % pieces.size()];
      for (const uint32_t to : llvm::seq<uint32_t>(0, slots_.size()))
        if (to != from && pieces_[piece].frozenUntil < step_ && isAllowed(piece, to))
          findBestExchange(piece, to, best);
    }
    budget_.spend(2 * slots_.size());
    if (best.change >= 0)
      for (size_t dimension = 0; dimension < dimensions_; ++dimension)
        slots_[from].weights[dimension] += slots_[from].excess[dimension] > 0 ? unitWeights_[dimension] : 0;
    if (best.change > 0)
      return;
    put(best.piece, best.to);
    pieces_[best.piece].frozenUntil = step_ + 1 + random_.below(3);
    if (best.partner != Absent) {
      put(best.partner, from);
      pieces_[best.partner].frozenUntil = step_ + 1 + random_.below(3);
    }
  }

  const Packing& packing_;
  const PackingProblem& problem_;
  const size_t dimensions_;
  SplitMix& random_;
  Budget& budget_;
  std::vector<Piece> pieces_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> slotOf_;
  Sizes unitWeights_ = {};
  size_t step_ = 0;
};

} // namespace

std::optional<std::vector<uint32_t>> workOffOverload(const Packing& packing, llvm::ArrayRef<uint32_t> items,
                                                     llvm::ArrayRef<uint32_t> bins,
                                                     llvm::ArrayRef<uint32_t> start, size_t steps,
                                                     SplitMix& random, Budget& budget) {
  return Breakout(packing, items, bins, random, budget).run(start, steps);
}

} // namespace rsl::selection::packing
