#pragma once

#include "planner/select/packing/problem.h"

namespace rsl::selection::packing {

/// Evaluates expressions of one machine, `subject`, on the whole pool, and keeps track of which machines they
/// have told apart. A row is the machines of a node, but for those with a history, which have their own.
class MachineSurvey {
public:
  MachineSurvey(const RequestProblem& problem, const Expr& subject);

  size_t rowCount() const { return rows_.size(); }
  /// Absent unless that machine has a row of its own.
  uint32_t rowOf(OfferUnit machine) const;
  bool isOneMachine(size_t row) const { return rows_[row].count == 1; }
  /// Whether an expression or a policy has depended on the choices, so that the results mean nothing.
  bool isUnsettled() const { return evaluator_.unsettledReads() > 0; }

  // These tell rows apart by their results.
  llvm::BitVector among(llvm::ArrayRef<OfferId> domain);
  llvm::BitVector accepting(const Choice& place);
  llvm::BitVector passing(const Expr& test);
  /// What earlier requests have left of an attribute; NaN where that is no number.
  std::vector<double> capacities(Symbol attribute);
  /// A number for each value, as `==` or else as `unique` compares. NaN where a loose key has no value.
  /// Nothing if the values are of several types.
  std::optional<std::vector<double>> labels(const Expr& key, bool isLoose);
  void tellApartBy(llvm::ArrayRef<double> column);
  /// By whatever `expr`, which reads several places, could see of their machines.
  void tellApartFor(const Expr& expr);

  /// NaN where there is no value. It tells no rows apart.
  std::vector<double> numbers(const Expr& expr);

  /// The kinds, each with at most `most` machines and nothing else; and the kind of each row.
  std::vector<BinKind> kinds(size_t most, std::vector<uint32_t>& kindOfRow) const;

private:
  struct Row {
    OfferId offer;
    uint32_t count = 1;
    /// If it has a row of its own.
    std::optional<uint32_t> machine = {};
  };

  void bind(const Row& row);
  ChangedAttributes changedOn(const Row& row) const;
  llvm::BitVector mask(llvm::function_ref<bool(const Row&)> test);
  void refine(llvm::function_ref<uint64_t(size_t row)> keyOf);

  const RequestProblem& problem_;
  const Expr& subject_;
  RequestEvaluator evaluator_;
  std::vector<Row> rows_;
  std::map<OfferUnit, uint32_t> ownRows_;
  std::vector<uint32_t> classes_;
  llvm::DenseSet<const Expr*> seen_;
};

} // namespace rsl::selection::packing
