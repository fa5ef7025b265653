#pragma once

#include "planner/select/packing/cover.h"
#include "planner/select/packing/packing.h"

namespace rsl::selection::packing {

/// Depth-first branch and bound: each item in turn goes into an open bin, or into one empty bin of each kind.
class ExactPacker {
public:
  ExactPacker(const PackingProblem& problem, const Valuation& valuation, Budget& budget);

  /// No plan has less in any criterion. Nothing if it is plain that there is no plan.
  std::optional<Figures> rootBound();

  /// Gives `best` each plan that beats it in the first `criteria`, or any plan if it is none. Returns whether
  /// `work` was enough to prove that there is no better one.
  bool improve(Packing& best, size_t criteria, int64_t work);

private:
  /// What the items from some position on add at the least.
  struct Remainder {
    Figures charges = {};
    Sizes demand = {};
    /// Of one item, in each dimension alone.
    Sizes smallest = {};
  };

  void orderItems();
  bool mayKeepApart(const ConflictSet& conflict) const;
  Figures boundWithoutFleet(size_t position) const;
  Sizes unmetDemand(size_t position) const;
  bool mayImprove(size_t position);
  void extend(size_t position, size_t firstBin);
  void tryBin(size_t position, uint32_t bin, size_t rank);

  const PackingProblem& problem_;
  const Valuation& valuation_;
  Budget& budget_;
  Cover cover_;
  Packing packing_;
  std::vector<uint32_t> order_;
  std::vector<Remainder> remainders_;
  /// Whether an item can trade bins with the one before it.
  llvm::BitVector isTwin_;
  /// The most that opening one bin can take off each form.
  Figures rebates_ = {};
  bool hasMisfit_ = false;

  // Of the search under way.
  Packing* best_ = nullptr;
  size_t criteria_ = 0;
  int64_t stopAt_ = 0;
  bool isCutShort_ = false;
  /// The open bins in the order of their opening, and how many each type has.
  std::vector<uint32_t> opened_;
  std::vector<size_t> taken_;
};

} // namespace rsl::selection::packing
