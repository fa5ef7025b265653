// The built-in functions. Each file in this folder has one family of them, and ends with its table.
#pragma once

#include "ir/expr/evaluator.h"

namespace rsl {

struct BuiltinCall {
  Evaluator& evaluator;
  const Expr& expr;
  const Scope* scope;
  /// Evaluated; empty for a function that takes `Arguments::Unevaluated`.
  llvm::ArrayRef<Value> arguments;

  Value operator[](size_t index) const { return arguments[index]; }
  size_t size() const { return expr.operands.size(); }
};

/// How the evaluator prepares a call. It deals with dimensions and late values, so no function has to.
enum class Arguments : uint8_t {
  /// A quantity is a mistake.
  Plain,
  /// The numbers among them, in lists too, share one dimension, which a numeric result has too.
  Aggregated,
  /// They share one dimension, and the result has none.
  Compared,
  /// Anything.
  Any,
  /// Anything, and the function does not look at what a list holds, so that may be late.
  Containers,
  /// The function evaluates what it needs.
  Unevaluated,
};

struct Builtin {
  static constexpr uint8_t Many = 255;

  llvm::StringRef name;
  uint8_t fewest;
  uint8_t most;
  Arguments arguments;
  Value (*function)(const BuiltinCall&);

  bool takes(size_t count) const { return count >= fewest && (count <= most || most == Many); }
};

/// The function of that name, whatever its case, or null.
const Builtin* findBuiltin(Symbol name, Dialect dialect);

/// Every function of a dialect.
std::vector<const Builtin*> allBuiltins(Dialect dialect);

/// Whether only a daemon with its configuration could evaluate this function.
bool needsDaemon(const Builtin* builtin);

llvm::ArrayRef<Builtin> controlBuiltins();
llvm::ArrayRef<Builtin> jobBuiltins();
llvm::ArrayRef<Builtin> listBuiltins();
llvm::ArrayRef<Builtin> numberBuiltins();
llvm::ArrayRef<Builtin> regexpBuiltins();
llvm::ArrayRef<Builtin> siteBuiltins();
llvm::ArrayRef<Builtin> stringBuiltins();
llvm::ArrayRef<Builtin> stringListBuiltins();
llvm::ArrayRef<Builtin> timeBuiltins();
llvm::ArrayRef<Builtin> typeBuiltins();
llvm::ArrayRef<Builtin> versionBuiltins();
/// Those that only RSL has.
llvm::ArrayRef<Builtin> rslBuiltins();

} // namespace rsl
