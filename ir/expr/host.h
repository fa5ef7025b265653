#pragma once

#include "ir/expr/expr.h"
#include "ir/expr/scope.h"
#include "ir/support/diagnostics.h"

#include <optional>

namespace rsl {

class Evaluator;

/// A family is keyed only where it is named; once it is stored, it is a list like any other.
inline Value asPlainList(Value value) {
  return value.kind() == Value::Kind::Family ? Value::list(value.asList()) : value;
}

/// A mistake in an RSL expression. In a ClassAd it would only be the value `error`.
struct Fault {
  Code code;
  const Expr* where;
  std::string message;
  std::string help = {};
  /// The declared unit of an attribute that `where` joins with a plain number.
  llvm::StringRef missingUnit = {};
};

/// What an expression cannot know by itself: declarations, functions, files and the network.
/// The defaults know nothing, and pure ClassAds need no host at all.
class Host {
public:
  /// The role of a late name in text for a scheduler. Its attributes keep the scheduler's own units, and
  /// are converted only where they meet a quantity.
  static constexpr uint32_t VerbatimRole = 1;

  virtual ~Host() = default;

  /// The value of a name whose search has reached `block`.
  virtual Value lookup(const Expr& /*name*/, const Scope& /*block*/) { return Value::undefined(); }

  /// The result of a call, or nothing to leave it to the built-in functions.
  virtual std::optional<Value> call(Evaluator& /*evaluator*/, const Expr& /*call*/, const Scope* /*scope*/) {
    return std::nullopt;
  }

  /// An attribute of a handle that the host made.
  virtual Value member(Value /*handle*/, Symbol /*name*/, const Expr& /*where*/) { return Value::error(); }

  /// The member of a family that has these indexes.
  virtual Value memberAt(Value /*family*/, llvm::ArrayRef<Value> /*indexes*/, const Expr& /*where*/) {
    return Value::error();
  }

  /// Hears that the handles among these, in lists and records too, may be compared with each other.
  virtual void compares(llvm::ArrayRef<Value> /*values*/) {}

  /// The printed name of a handle.
  virtual llvm::StringRef nameOf(Value /*handle*/) { return ""; }

  /// The unit in which a late party with this role holds an attribute, if it is known.
  virtual std::optional<Unit> unitOf(uint32_t /*role*/, Symbol /*attribute*/) { return std::nullopt; }

  /// The role of such an attribute, if it is a party itself.
  virtual uint32_t roleOfMember(Symbol /*attribute*/) { return 0; }

  /// The late party that a handle is in a residual expression. By default only its name is left there.
  virtual std::optional<Value> asParty(Value /*handle*/) { return std::nullopt; }

  /// Hears that a record lacks what `select` asks for, in case the undefined result is refused later.
  virtual void missed(const Expr& /*select*/, const Ad& /*record*/) {}

  /// Hears that `call` has been given text that is no number.
  virtual void misread(const Expr& /*call*/, Value /*text*/) {}

  virtual void report(const Fault& /*fault*/) {}

  /// Called every few thousand steps. A host stops an evaluation by throwing.
  virtual void poll() {}
};

} // namespace rsl
