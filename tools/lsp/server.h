// The language server.
//
//   protocol         messages and positions
//   workspace        the open documents, and programs read through them
//   background_lint  diagnostics and quick fixes, on a thread that an edit interrupts
//   features.h       completion, hover, symbols and navigation
//
// It reads files, and neither writes one nor starts a process.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdio>

namespace rsl::lsp {

/// Serves until `exit` or the end of the input. Returns whether the editor asked for a `shutdown` first.
bool serve(std::FILE* in, llvm::raw_ostream& out, llvm::StringRef version);

} // namespace rsl::lsp
