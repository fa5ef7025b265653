#pragma once

#include "planner/select/estimator.h"

namespace rsl::selection {

/// What is known of one candidate, if its choice takes it.
struct Prospect {
  Lot lot;
  /// The most of the gains in which its choice is the only open one.
  double own = 0;
  /// The most of all the gains, each bounded alone; and the least bound of any kind.
  double natural = 0;
  double most = 0;
};

/// The gains that read just two choices, for every pair of their candidates. Where the choices form a tree,
/// passing the best of each on to its parent gives the optimum. Where they do not, it gives a bound.
class PairTables {
public:
  PairTables() = default;
  /// Over the candidates that are open in `space`.
  PairTables(const Model& model, const Partial& space, const SearchOptions& options);

  bool covers(const Measure& gain) const { return covered_.contains(&gain); }
  /// The number of tables between `choice` and another open one.
  size_t degreeOf(Var choice, const Partial& partial) const;

  /// For each prospect of `root`: the most of the tabled gains between open choices, and the own gains of all
  /// the open choices of one offer.
  std::vector<double> mostFor(Var root, const Model& model, const Partial& partial,
                              llvm::ArrayRef<std::vector<Prospect>> prospects, Budget& budget) const;

private:
  struct Table {
    Var row;
    Var column;
    size_t width;
    std::vector<double> cells;

    Var opposite(Var var) const { return var == row ? column : row; }
  };

  bool fill(Table& table, const Model& model, const Partial& space, const SearchOptions& options);
  void pass(const Table& table, Var from, llvm::ArrayRef<double> values, double share,
            llvm::ArrayRef<std::vector<Prospect>> prospects, llvm::MutableArrayRef<double> totals) const;

  std::vector<Table> tables_;
  llvm::DenseSet<const Measure*> covered_;
  /// For each choice: its tables, and where each of its candidates is in them.
  std::vector<std::vector<size_t>> tablesOf_;
  std::vector<std::vector<uint32_t>> positions_;
};

} // namespace rsl::selection
