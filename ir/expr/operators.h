// The ClassAd operators that always evaluate their operands. They look at no dimension.
#pragma once

#include "ir/expr/expr.h"

#include <limits>

namespace rsl {

/// A real as a whole number. What does not fit becomes the least one, as in HTCondor on x86.
template <typename Whole>
Whole truncated(double real) {
  constexpr Whole Least = std::numeric_limits<Whole>::min();
  return real > static_cast<double>(Least) && real < -static_cast<double>(Least) ? static_cast<Whole>(real)
                                                                                 : Least;
}

/// Booleans do, in arithmetic and comparisons.
inline bool countsAsNumber(Value value) { return value.isNumber() || value.isBoolean(); }

Value applyUnary(Op op, Value operand);
Value applyBinary(Op op, Value left, Value right);

/// Likewise for many pairs. A side with one value stands for them all, and `results` may be either side.
/// An operand that is still `Code` is passed on as the result.
void applyBinary(Op op, llvm::ArrayRef<Value> left, llvm::ArrayRef<Value> right,
                 llvm::MutableArrayRef<Value> results);

/// `&&` or `||`, once the left side has not settled it.
Value applyLogical(Op op, Value left, Value right);

/// The comparison that says the same with its operands swapped.
Op mirrored(Op comparison);

/// Higher binds tighter: 0 for the conditional, 1 for `||`, and the most for what is no operator.
int precedenceOf(Op op);

/// The operator as it is written.
llvm::StringRef spellingOf(Op op);

} // namespace rsl
