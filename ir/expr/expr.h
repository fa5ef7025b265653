// Expressions: immutable trees, shared by content, so equal expressions are one pointer.
// They hold no source ranges; the front end keeps those beside them.
#pragma once

#include "ir/expr/value.h"
#include "ir/support/arena.h"
#include "ir/support/symbol.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <mutex>

namespace rsl {

class AdShape;
struct Builtin;

/// The language of a text. RSL is ClassAd plus the forms that `Op` lists last.
enum class Dialect : uint8_t { ClassAd, Rsl };

enum class Op : uint8_t {
  Literal,
  Name,        ///< `name`
  RootName,    ///< `.name`
  Select,      ///< `operand.name`
  Index,       ///< `first[rest...]`
  Call,        ///< `name(operands...)`
  List,        ///< `{operands...}`, lazy
  Record,      ///< `[operands...]`, lazy; the operands are fields with distinct names
  Field,       ///< `name = operand`, in a record or as a named argument
  Parentheses, ///< Kept in ClassAds, since HTCondor prints them

  Plus,
  Negate,
  Not,
  Complement,

  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  Is,
  Isnt,
  BitAnd,
  BitXor,
  BitOr,

  And,
  Or,
  Elvis,      ///< `a ?: b`, which binds tightest
  LooseElvis, ///< `a ? : b`, which binds loosest
  Conditional,

  EagerList,
  EagerRecord,
  Range,
  For,    ///< The lists that `second` gives for each `name` in `first`, joined
  Where,  ///< The list `second` if `first` holds, else none
  Format, ///< `f"..."`: string literals and holes
  Shell,  ///< `sh"..."`: likewise
  Hole,   ///< `{operand:name}`; in a command, `literal` is its `HoleContext`
  Scale,  ///< An attribute in its declared unit, times `literal`, which gives base units
};

inline bool isUnary(Op op) { return op >= Op::Plus && op <= Op::Complement; }
/// Binary, and always evaluates both operands.
inline bool isStrictBinary(Op op) { return op >= Op::Multiply && op <= Op::BitOr; }
inline bool isComparison(Op op) { return op >= Op::Less && op <= Op::Isnt; }

struct Expr {
  Op op = Op::Literal;
  Symbol name = {};
  Value literal = {};
  llvm::ArrayRef<const Expr*> operands = {};
  /// Of a call: the function, unless its dialect has none of that name.
  const Builtin* builtin = nullptr;

  // The pool fills in the rest.
  /// Of a record: its fields' names.
  const AdShape* shape = nullptr;
  /// The longest way down to a leaf, which bounds the recursion of any walk.
  uint32_t height = 1;

  const Expr& operand(size_t index) const { return *operands[index]; }
};

/// Makes and owns expressions. Safe to use on several threads.
class ExprPool {
public:
  /// The one expression with the content of `draft`. What `draft` points to is copied.
  const Expr* make(const Expr& draft);

  const Expr* make(Op op, llvm::ArrayRef<const Expr*> operands, Symbol name = {}) {
    return make({.op = op, .name = name, .operands = operands});
  }
  /// `value` is a scalar or a string.
  const Expr* literal(Value value) { return make({.literal = value}); }
  const Expr* name(Symbol name) { return make(Op::Name, {}, name); }
  const Expr* call(Symbol name, llvm::ArrayRef<const Expr*> arguments, Dialect dialect);
  const Expr* withOperands(const Expr& expr, llvm::ArrayRef<const Expr*> operands) {
    Expr draft = expr;
    draft.operands = operands;
    return make(draft);
  }

private:
  struct ByContent : llvm::DenseMapInfo<const Expr*> {
    static unsigned getHashValue(const Expr* expr);
    static bool isEqual(const Expr* a, const Expr* b);
  };

  std::mutex mutex_;
  Arena arena_;
  llvm::DenseSet<const Expr*, ByContent> exprs_;
};

/// Whether `test` holds for `expr` or anything in it. A shared subtree is visited once.
bool anyPart(const Expr& expr, llvm::function_ref<bool(const Expr&)> test);

/// The operands of a chain of `&&`, in order, without their parentheses.
llvm::SmallVector<const Expr*> conjunctsOf(const Expr& expr);

} // namespace rsl
