#pragma once

#include "ir/support/diagnostics.h"

namespace rsl {

/// Prints `file:line:col: error: message [code]` and the source line, in colour if `out` has it enabled.
void printDiagnostics(llvm::raw_ostream& out, llvm::ArrayRef<Diagnostic> diagnostics,
                      const SourceSet& sources);

/// Prints an array of `{file, line, column, severity, code, message}`.
void printDiagnosticsAsJson(llvm::raw_ostream& out, llvm::ArrayRef<Diagnostic> diagnostics,
                            const SourceSet& sources);

} // namespace rsl
