#pragma once

#include "frontend/syntax/syntax.h"
#include "ir/model/compilation.h"

namespace rsl {

/// Reads the text of `--set` as the type of the param's default. Poison, after a diagnostic, if it does not
/// fit.
Value readParam(const Statement& param, llvm::StringRef text, Value byDefault, Compilation& compilation);

/// Reports each `--set` that names no `param` in `root`.
void checkParamNames(const Block& root, llvm::ArrayRef<std::pair<std::string, std::string>> params,
                     Diagnostics& diagnostics);

} // namespace rsl
