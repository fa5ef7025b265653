// The one evaluator, for ClassAds and for RSL.
//
// It is also the partial evaluator. Where an operand is `Late`, it gives a late result, whose residual
// expression is in base units and has everything that is known already folded in.
//
//   evaluator.cpp   the ClassAd forms
//   names.cpp       where a name is found
//   rsl_forms.cpp   eager lists and records, ranges and comprehensions
//   partial.cpp     dimensions and residual expressions
#pragma once

#include "ir/expr/ad.h"
#include "ir/expr/host.h"
#include "ir/expr/match_frame.h"

#include <functional>

namespace rsl {

/// What all the evaluators of a compilation share. It outlives them, and is safe on several threads.
struct Environment {
  ExprPool exprs;
  /// What `time()` and `CurrentTime` give.
  int64_t now = 0;
  /// Reads the argument of `eval()`; null for a syntax error. The front end provides it.
  std::function<const Expr*(llvm::StringRef)> parseClassAd;
};

/// An attribute as it is stored, and the ad in which it is evaluated.
struct Binding {
  const Ad* holder = nullptr;
  Value stored;

  explicit operator bool() const { return holder != nullptr; }
};

/// One for each thread. Results may point into `arena`, into the expression and into the ads that it read.
class Evaluator {
public:
  Evaluator(Environment& environment, Arena& arena, Host* host = nullptr)
      : environment_(environment), arena_(arena), host_(host) {}

  /// Makes each of two ads the other's `TARGET`, until the next call. Either may be null.
  void pair(const Ad* left, const Ad* right) {
    left_ = left;
    right_ = right;
    draws_ = 0;
  }

  /// Evaluates from the top: with a fresh budget, and `error` for an evaluation that was given up.
  Value evaluate(const Expr& expr, const Scope* scope);
  /// Likewise for an attribute of `ad` itself, which is undefined if absent.
  Value evaluateAttribute(const Ad& ad, Symbol name);

  /// Evaluates as a part of the evaluation that is under way. For hosts and built-in functions.
  Value eval(const Expr& expr, const Scope* scope);
  /// The value of something stored in `ad`.
  Value force(const Ad& ad, Value stored);
  /// The elements of a list of any kind, evaluated.
  llvm::ArrayRef<Value> elements(Value list);
  /// One of them. As in HTCondor, the names in a lazy list are those of the ad that reads it, if one does.
  Value element(Value list, size_t index, const Scope* reader);
  Value select(Value base, Symbol name, const Expr& where, const Scope* reader = nullptr);
  /// The first of three operands chooses between the others.
  Value conditional(const Expr& expr, const Scope* scope);
  /// Evaluates inside a nested ad, which falls back to the target as its party would.
  Value evalInContext(const Expr& expr, const Ad& context);

  /// What a name, a root name or a selection refers to.
  Binding find(const Expr& reference, const Scope* scope);
  /// Searches `ad` and the ads around it, but not the target.
  Binding findFrom(const Ad& ad, Symbol name);
  /// The outermost ad around `ad`, which in a match is the match itself.
  const Ad& rootOf(const Ad& ad);

  /// Gives up the whole evaluation, as a cycle does.
  Value abandon();
  /// `result`, or `error` if its evaluation was given up. Either way the evaluation goes on.
  Value recover(Value result);
  /// Bits for `random()`. They depend on the time, the paired ads and the draws since they were paired.
  uint64_t draw();

  /// Counts work that is not a step of evaluation, such as a walk along a list.
  void charge(size_t steps) {
    steps_ += steps;
    if (steps_ >= nextPoll_) [[unlikely]]
      poll();
  }
  uint64_t steps() const { return steps_; }

  /// Tells the host, if there is one, and returns the value that stands for the failed expression.
  Value fail(const Fault& fault);
  /// Fails with "`what` must be `wanted`", unless `value` has had its diagnostic or is undefined.
  Value refuse(Value value, const Expr& where, llvm::StringRef what, llvm::StringRef wanted);

  Value makeString(llvm::StringRef text, const Expr& where);
  Value makeList(llvm::ArrayRef<Value> items, const Expr& where);

  /// Whether `value` is late, or is a list or a record with something late in it.
  bool containsLate(Value value);
  /// An expression that has `value` as its result, in base units.
  const Expr* lift(Value value);
  /// `expr` with these operands in place of its own, as a late value.
  Value defer(const Expr& expr, llvm::ArrayRef<Value> operands, Dimension dimension);
  /// The dimension that all of `values` share; nothing, after a fault, if they differ.
  std::optional<Dimension> commonDimension(llvm::ArrayRef<Value> values, const Expr& where);

  Environment& environment() const { return environment_; }
  Arena& arena() const { return arena_; }
  Host* host() const { return host_; }

private:
  struct Fields;

  Value dispatch(const Expr& expr, const Scope* scope);
  void poll();
  Value giveUp(const Expr& where);

  Value lookup(const Expr& name, const Scope* scope);
  Binding findBare(const Ad& ad, Symbol name);
  Value force(Binding binding) { return binding ? force(*binding.holder, binding.stored) : Value(); }
  const Ad* partnerOf(const Ad* ad) const;
  const Ad* enclosingAd(const Ad& ad);

  Value index(const Expr& expr, const Scope* scope);
  Value listElement(Value list, Value position, const Expr& where);
  Value call(const Expr& expr, const Scope* scope);
  Value record(const Expr& expr, const Scope* scope);
  Value binary(const Expr& expr, const Scope* scope);
  Value logical(const Expr& expr, const Scope* scope);
  Value elvis(const Expr& expr, const Scope* scope);
  void evalUnused(llvm::ArrayRef<const Expr*> operands, const Scope* scope);

  Value eagerList(const Expr& expr, const Scope* scope);
  Value eagerRecord(const Expr& expr, const Scope* scope);
  std::optional<Value> lookupField(const Scope& scope, const Expr& name);
  Value range(const Expr& expr, const Scope* scope);
  Value comprehension(const Expr& expr, const Scope* scope);
  std::optional<Value> generate(const Expr& clause, const Scope* scope, llvm::SmallVectorImpl<Value>& items,
                                double starts = 1);

  Value dimensionedBinary(const Expr& expr, Value left, Value right);
  Value deferComparison(const Expr& expr, Value left, Value right);
  Value deferChoice(const Expr& expr, llvm::ArrayRef<Value> operands, llvm::ArrayRef<Value> outcomes);
  Value deferSelect(Value base, Symbol name);
  Value deferIndex(const Expr& expr, Value base, Value key);
  Value deferClause(const Expr& clause, const Scope* scope);
  Value dimensionedCall(const Expr& expr, const Scope* scope, llvm::ArrayRef<Value> arguments);

  Environment& environment_;
  Arena& arena_;
  Host* host_;
  const Ad* left_ = nullptr;
  const Ad* right_ = nullptr;
  const Ad* context_ = nullptr;
  std::unique_ptr<MatchFrame> frame_;
  uint64_t draws_ = 0;

  uint32_t depth_ = 0;
  uint32_t attributeDepth_ = 0;
  uint64_t steps_ = 0;
  uint64_t nextPoll_ = 0;
  /// The step at which the current top-level evaluation is given up.
  uint64_t lastStep_ = ~uint64_t{0};
  bool givenUp_ = false;
};

/// Whether a name that an ad lacks can mean something other than the target's attribute, as `MY` does.
bool isScopeName(Symbol name);

/// The number of elements in a list of any kind.
inline size_t lengthOf(Value list) {
  return list.isEagerList() ? list.asList().size() : list.asLazyList().list->operands.size();
}

/// The elements of an RSL list, for which `[]`, the empty record, may stand; nothing for other values.
std::optional<llvm::ArrayRef<Value>> asRslList(Evaluator& evaluator, Value value);

/// The message for an operator whose operands differ in dimension. `plainText` is how a plain operand
/// was written, if there is one, and `unit` what it probably lacks.
Fault dimensionFault(const Expr& where, Dimension left, Dimension right, llvm::StringRef plainText = "",
                     llvm::StringRef unit = "");

} // namespace rsl
