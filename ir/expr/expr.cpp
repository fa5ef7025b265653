#include "ir/expr/expr.h"

#include "ir/expr/ad.h"
#include "ir/expr/builtins/builtin.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rsl {

unsigned ExprPool::ByContent::getHashValue(const Expr* expr) {
  return llvm::hash_combine(expr->op, llvm::DenseMapInfo<Symbol>::getHashValue(expr->name),
                            expr->literal.hash(), llvm::hash_value(expr->operands));
}

bool ExprPool::ByContent::isEqual(const Expr* a, const Expr* b) {
  auto isMarker = [](const Expr* expr) { return expr == getEmptyKey() || expr == getTombstoneKey(); };
  if (a == b || isMarker(a) || isMarker(b))
    return a == b;
  return a->op == b->op && a->name == b->name && a->builtin == b->builtin && a->operands == b->operands &&
         a->literal.isSameAs(b->literal);
}

const Expr* ExprPool::make(const Expr& draft) {
  const std::lock_guard lock(mutex_);
  if (const auto found = exprs_.find(&draft); found != exprs_.end())
    return *found;

  Expr* expr = arena_.make<Expr>(draft);
  expr->operands = arena_.copy(draft.operands);
  if (draft.literal.isString())
    expr->literal = Value::string(arena_.save(draft.literal.asString()));
  else if (draft.literal.isExceptional())
    expr->literal = draft.literal.withOrigin(nullptr);
  expr->height = 1;
  for (const Expr* operand : draft.operands)
    expr->height = std::max(expr->height, operand->height + 1);
  if (draft.op == Op::Record || draft.op == Op::EagerRecord)
    expr->shape = AdShape::make(arena_, llvm::to_vector(llvm::map_range(
                                            draft.operands, [](const Expr* field) { return field->name; })));
  exprs_.insert(expr);
  return expr;
}

const Expr* ExprPool::call(Symbol name, llvm::ArrayRef<const Expr*> arguments, Dialect dialect) {
  return make({.op = Op::Call, .name = name, .operands = arguments, .builtin = findBuiltin(name, dialect)});
}

bool anyPart(const Expr& expr, llvm::function_ref<bool(const Expr&)> test) {
  llvm::SmallVector<const Expr*> pending{&expr};
  llvm::SmallPtrSet<const Expr*, 16> seen;
  while (!pending.empty()) {
    const Expr* part = pending.pop_back_val();
    if (!seen.insert(part).second)
      continue;
    if (test(*part))
      return true;
    llvm::append_range(pending, llvm::reverse(part->operands));
  }
  return false;
}

llvm::SmallVector<const Expr*> conjunctsOf(const Expr& expr) {
  llvm::SmallVector<const Expr*> conjuncts;
  llvm::SmallVector<const Expr*> pending{&expr};
  while (!pending.empty()) {
    const Expr* part = pending.pop_back_val();
    if (part->op == Op::And || part->op == Op::Parentheses)
      llvm::append_range(pending, llvm::reverse(part->operands));
    else
      conjuncts.push_back(part);
  }
  return conjuncts;
}

} // namespace rsl
