// The shapes that packing knows in a request's expressions. Nothing here looks at a machine.
#pragma once

#include "planner/select/packing/problem.h"

namespace rsl::selection::packing {

/// An expression that reads one machine has `Structure::subject` for it, so that like ones are one pointer.
struct WeightedTerm {
  const Expr* expr = nullptr;
  double weight = 0;
  uint32_t place = Absent;
};

/// A sum, term by term.
struct TermList {
  double constant = 0;
  /// For each machine in use.
  std::vector<WeightedTerm> openings;
  /// Once, if some place is on a machine that passes a test. Beside each is that condition as it is written.
  std::vector<std::pair<WeightedTerm, const Expr*>> occupancies;
  /// For the machine of a place; with no expression, for its moving.
  std::vector<WeightedTerm> charges;
  std::vector<WeightedTerm> residues;
};

/// Places whose machines, or whose values of `key` there, all differ.
struct AllDifferent {
  std::vector<uint32_t> places;
  const Expr* key = nullptr;
  /// As by `!=`, which ignores case and fails where there is no value. Otherwise as by `unique`.
  bool isLoose = false;
  const Expr* source = nullptr;
};

/// A condition that says of each of these that it is not above 0.
struct LinearLimit {
  llvm::SmallVector<TermList, 1> excesses;
  const Expr* source = nullptr;
};

struct Structure {
  const Expr* subject = nullptr;
  /// The attributes that effects change.
  std::vector<Symbol> dimensions;
  /// By place.
  std::vector<llvm::SmallVector<Draw, 2>> draws;
  std::vector<llvm::SmallVector<const Expr*, 2>> filters;
  /// The dimensions in which a `>` has been read as `>=` of one more, which needs whole numbers.
  llvm::SmallVector<uint32_t, 2> wholeDimensions;

  std::vector<std::pair<uint32_t, uint32_t>> together;
  std::vector<AllDifferent> apart;
  std::vector<LinearLimit> limits;
  std::vector<const Expr*> otherConditions;
  /// Each with the sign for which less is better.
  std::vector<TermList> criteria;
};

/// Nothing if the request has picks, or an effect that does more than take a fixed amount.
std::optional<Structure> findStructure(const RequestProblem& problem);

} // namespace rsl::selection::packing
