#pragma once

#include "planner/select/budget.h"
#include "planner/select/packing/problem.h"

namespace rsl::selection::packing {

/// One machine.
struct Bin {
  uint32_t kind = 0;
  OfferUnit machine;
  Sizes load = {};
  llvm::SmallVector<uint32_t, 12> items = {};
};

/// How far a packing is from being a plan, and then how good it is.
struct PackingScore {
  size_t unplaced = 0;
  Figures figures = {};
};

/// The sum of what the limits are exceeded by.
double excessOf(const Figures& figures, const PackingProblem& problem);
/// Less than 0 if `a` is better in the first `criteria`, and 0 if they are equal but for rounding.
int compareCriteria(const Figures& a, const Figures& b, size_t criteria, const PackingProblem& problem);
int compareScores(const PackingScore& a, const PackingScore& b, const PackingProblem& problem);

/// Some of the items in bins. It breaks no condition but the limits.
class Packing {
public:
  Packing(const PackingProblem& problem, Budget& budget);

  const PackingProblem& problem() const { return problem_; }
  const Bin& bin(uint32_t id) const { return bins_[id]; }
  /// Absent if it is not placed.
  uint32_t binOf(uint32_t item) const { return binOf_[item]; }
  llvm::ArrayRef<uint32_t> openBins() const { return open_; }
  llvm::ArrayRef<uint32_t> unplaced() const { return unplaced_; }
  size_t emptyCount(uint32_t kind) const {
    return problem_.kinds[kind].machines.size() - made_[kind] + empty_[kind].size();
  }
  /// The `nth` of the empty bins of a kind, which has that many.
  uint32_t emptyBin(uint32_t kind, size_t nth = 0);
  /// The one bin of the item's home, open or not.
  uint32_t homeBin(const Item& item);

  PackingScore score() const { return {unplaced_.size(), figures_}; }
  bool isPlan() const { return unplaced_.empty() && excessOf(figures_, problem_) == 0; }
  /// Whether some residue that adds to this form is still to be evaluated.
  bool awaitsResidue(size_t form) const { return awaited_[form] > 0; }

  /// What an item that is not placed would add to each form in a bin, but for opening that. Nothing if it
  /// cannot go there.
  std::optional<Figures> costOf(uint32_t item, uint32_t bin);
  /// Only where `costOf` allows it, or where the item was.
  void place(uint32_t item, uint32_t bin);
  void remove(uint32_t item);
  /// After changes that cancel out: takes back their rounding.
  void restoreFigures(const Figures& before) { figures_ = before; }

  /// `rollBack` undoes all that has happened since `checkpoint`.
  void checkpoint();
  void rollBack();
  /// Makes this like `other`, which has all items placed.
  void assign(const Packing& other);
  /// The machine of each place. Like machines are taken in the order of the places.
  std::vector<OfferUnit> machines() const;

private:
  bool keepsApart(const Item& item, const Bin& bin) const;
  bool fitsInTurn(const Item& item, const Bin& bin) const;
  void bind(const Item& item, const Bin& bin);
  /// Nothing if a condition fails, or a term has no value.
  std::optional<double> evaluate(const Residue& residue);
  void addCharges(const Item& item, uint32_t kind, double sign, Figures& figures) const;
  void setOpen(uint32_t bin, bool isOpen);
  void remember(uint32_t item);

  const PackingProblem& problem_;
  Budget& budget_;
  RequestEvaluator evaluator_;

  std::vector<Bin> bins_;
  std::vector<uint32_t> binOf_;
  /// Each bin is in one of these two, and each item that is not placed in the third. Both know where.
  std::vector<uint32_t> open_;
  std::vector<std::vector<uint32_t>> empty_;
  std::vector<uint32_t> unplaced_;
  std::vector<uint32_t> binPositions_;
  std::vector<uint32_t> itemPositions_;
  /// By kind: how many bins there are so far, and the first of them.
  std::vector<uint32_t> made_;
  std::vector<uint32_t> firstBins_;

  Figures figures_;
  /// By residue: how many of its items are not placed, and what it adds once they are.
  std::vector<uint32_t> missing_;
  std::vector<double> residueValues_;
  std::array<uint32_t, MostForms> awaited_{};

  /// Each item that has changed since the checkpoint, with its bin then.
  std::vector<std::pair<uint32_t, uint32_t>> journal_;
  llvm::BitVector isInJournal_;
  Figures figuresAtCheckpoint_;
};

} // namespace rsl::selection::packing
