#pragma once

#include "planner/select/partial.h"

namespace rsl::selection {

/// What a request cannot tell apart, so that the search tries only one of each.
class Symmetry {
public:
  /// Picks that can trade places. They take their candidates in order of `rank`.
  struct Chain {
    std::vector<Var> picks;
    std::vector<uint32_t> rank;
  };

  /// Without `looks`, it finds nothing.
  Symmetry(const Model& model, bool looks);

  llvm::ArrayRef<Chain> chains() const { return chains_; }
  /// Of offers that are alike, the first stands for all, and has the units of all.
  uint32_t unitsOf(OfferId offer) const {
    return units_.empty() ? model_.freeUnits(offer) : units_[offer.index()];
  }
  /// The whole search space, with only those.
  Partial space() const;
  /// A binding in that space, with each unit given to an offer that has it.
  Partial spread(Partial binding) const;

private:
  void findTwins();
  void findChains();
  bool mayTrade(Var pick) const;
  uint64_t fingerprint(Var a, Var b) const;

  const Model& model_;
  std::vector<Chain> chains_;
  /// By offer; empty if no two are alike.
  std::vector<uint32_t> units_;
  std::vector<OfferId> nextTwin_;
  /// By measure.
  std::vector<uint64_t> columnHashes_;
};

} // namespace rsl::selection
