#include "ir/model/rewriting.h"

#include "ir/expr/builtins/builtin.h"
#include "ir/expr/operators.h"
#include "ir/support/tolerance.h"

namespace rsl {
namespace {

/// Takes two values and the comparison's `Op`.
Value compareForgivingly(const BuiltinCall& call) {
  const auto op = static_cast<Op>(call[2].asInteger());
  const bool areClose = call[0].isNumber() && call[1].isNumber() && (call[0].isReal() || call[1].isReal()) &&
                        nearlyEqual(call[0].asReal(), call[1].asReal());
  return applyBinary(op, call[0], areClose ? call[0] : call[1]);
}

const Expr* forgivingPart(const Expr& expr, ExprPool& exprs,
                          llvm::DenseMap<const Expr*, const Expr*>& known) {
  static const Builtin compare{"compare", 3, 3, Arguments::Any, compareForgivingly};
  if (const Expr* result = known.lookup(&expr))
    return result;
  llvm::SmallVector<const Expr*> operands;
  for (const Expr* operand : expr.operands)
    operands.push_back(forgivingPart(*operand, exprs, known));
  if (!isComparison(expr.op) || expr.op > Op::NotEqual)
    return known[&expr] = exprs.withOperands(expr, operands);
  operands.push_back(exprs.literal(Value::integer(static_cast<int64_t>(expr.op))));
  return known[&expr] = exprs.make(
             {.op = Op::Call, .name = Symbol(compare.name), .operands = operands, .builtin = &compare});
}

} // namespace

const Expr* rewritten(const Expr& expr, ExprPool& exprs,
                      llvm::function_ref<const Expr*(const Expr&)> replacement) {
  llvm::DenseMap<const Expr*, const Expr*> known;
  auto visit = [&](auto& self, const Expr& part) -> const Expr* {
    if (const Expr* result = known.lookup(&part))
      return result;
    const Expr* result = replacement(part);
    if (!result) {
      llvm::SmallVector<const Expr*> operands;
      for (const Expr* operand : part.operands)
        operands.push_back(self(self, *operand));
      result = part.operands == llvm::ArrayRef(operands) ? &part : exprs.withOperands(part, operands);
    }
    return known[&part] = result;
  };
  return visit(visit, expr);
}

const Expr* substituted(const Expr& expr, const Expr* from, const Expr* to, ExprPool& exprs) {
  return rewritten(expr, exprs, [&](const Expr& part) { return &part == from ? to : nullptr; });
}

const Expr* forgiving(const Expr& expr, ExprPool& exprs) {
  llvm::DenseMap<const Expr*, const Expr*> known;
  return forgivingPart(expr, exprs, known);
}

} // namespace rsl
