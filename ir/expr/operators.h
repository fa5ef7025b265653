// The ClassAd operators that always evaluate their operands. They look at no dimension.
#pragma once

#include "ir/expr/expr.h"

namespace rsl {

Value applyUnary(Op op, Value operand);
Value applyBinary(Op op, Value left, Value right);

/// `&&` or `||`, once the left side has not settled it.
Value applyLogical(Op op, Value left, Value right);

/// The operator as it is written.
llvm::StringRef spellingOf(Op op);

} // namespace rsl
