#pragma once

#include "ir/expr/expr.h"
#include "ir/support/source.h"

#include <vector>

namespace rsl {

enum class Engine : uint8_t { HTCondor, Slurm, Kubernetes };

/// One field of `htcondor = [...]` or its like: a literal, or an expression for the engine to evaluate.
struct Setting {
  Engine engine;
  Symbol name;
  const Expr* value;
  SourceRange origin;
};

using Settings = std::vector<Setting>;

/// One engine's settings from several layers. A later layer overrides an earlier one, except that
/// `requirements` all hold.
Settings mergeSettings(Engine engine, std::initializer_list<llvm::ArrayRef<Setting>> layers, ExprPool& exprs);

} // namespace rsl
