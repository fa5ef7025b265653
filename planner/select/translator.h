#pragma once

#include "planner/select/model.h"

#include <llvm/ADT/StringMap.h>

namespace rsl::selection {

/// Turns expressions into measures. What reads one variable is tabulated by the plain evaluator, and what has
/// no measure of its own kind is opaque.
class Translator {
public:
  /// `evaluator` has nothing bound.
  Translator(Model& model, RequestEvaluator& evaluator, const SearchOptions& options)
      : model_(model), pool_(*model.measures), evaluator_(evaluator), options_(options),
        exprs_(model.problem().environment.exprs) {}

  /// A numeric measure. `isStrict` is as for the objective.
  const Measure* translate(const Expr& expr, bool isStrict);
  /// Whether the ends of a connection can be joined, member by member; null if they are not plain choices or
  /// nodes.
  const Measure* hasPath(uint32_t connection);

private:
  /// How the elements of a list are combined, and what is made of each first.
  enum class Reduction : uint8_t { Sum, Min, Max, All, Any, CountAll, CountValues };

  const Measure* measureOf(const Expr& expr);
  const Measure* anew(const Expr& expr);
  const Measure* opaque(const Expr& expr);
  const Measure* tabulated(const Expr& expr, Var var);
  std::pair<double, ValueType> encoded(Value value);

  const Measure* operation(const Expr& expr);
  const Measure* arithmetic(Op op, const Measure* left, const Measure* right);
  const Measure* comparison(const Expr& expr);
  bool mayBeOneOfSeveral(const Measure& offer) const;
  const Measure* call(const Expr& expr);
  const Measure* monotone(const Expr& expr);
  const Measure* network(const Expr& from, const Expr& to, PathMeasure path, uint32_t connection);
  const Measure* remaining(const Expr& expr);

  const Measure* average(const Expr& list);
  const Measure* reduced(const Expr& list, Reduction reduction);
  const Measure* reducedItems(std::vector<const Measure*> items, Reduction reduction);
  const Measure* reducedOverSet(Var set, llvm::function_ref<const Expr*(const Expr*)> listFor,
                                Reduction reduction);
  const Measure* element(const Expr& expr, Reduction reduction);
  const Measure* neutral(Reduction reduction);
  static Measure::Kind foldOf(Reduction reduction);
  const Expr* asComprehension(const Expr& list);

  Model& model_;
  MeasurePool& pool_;
  RequestEvaluator& evaluator_;
  const SearchOptions& options_;
  ExprPool& exprs_;
  bool isStrict_ = false;
  uint32_t depth_ = 0;
  std::array<llvm::DenseMap<const Expr*, const Measure*>, 2> known_;
  llvm::StringMap<uint32_t> textCodes_;
};

} // namespace rsl::selection
