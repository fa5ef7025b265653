#pragma once

#include "ir/expr/value.h"
#include "ir/support/symbol.h"

namespace rsl {

/// A link in the chain along which a bare name is looked up.
struct Scope {
  enum class Kind : uint8_t {
    Ad,
    /// A comprehension's variable or a function's parameter.
    Variable,
    /// An RSL record while its fields are being evaluated.
    Fields,
    /// A block of RSL statements. The evaluator's host takes the search from here.
    Block,
  };

  Kind kind;
  const Scope* parent;
};

struct Variable : Scope {
  Variable(const Scope* parent, Symbol name, Value value)
      : Scope{Kind::Variable, parent}, name(name), value(value) {}

  Symbol name;
  Value value;
};

/// A scope that `Host::lookup` understands, or null.
inline const Scope* enclosingBlock(const Scope* scope) {
  while (scope && scope->kind != Scope::Kind::Block)
    scope = scope->parent;
  return scope;
}

} // namespace rsl
