// Expressions made from others. A part that is shared is rewritten once.
#pragma once

#include "ir/expr/expr.h"

namespace rsl {

/// `expr` with each part for which `replacement` gives an expression replaced by that, outermost first.
const Expr* rewritten(const Expr& expr, ExprPool& exprs,
                      llvm::function_ref<const Expr*(const Expr&)> replacement);
/// `expr` with `to` in the place of `from`.
const Expr* substituted(const Expr& expr, const Expr* from, const Expr* to, ExprPool& exprs);
/// `expr`, with comparisons that allow for rounding.
const Expr* forgiving(const Expr& expr, ExprPool& exprs);

} // namespace rsl
