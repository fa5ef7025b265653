#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace rsl::test {

/// docs/diagnostics.md, from the table of codes and the text of all the file tests. It keeps the introduction
/// of `oldPage`, and each of its examples that a test still prints. A code with no example fails the test.
std::string diagnosticsPage(llvm::StringRef transcripts, llvm::StringRef oldPage);

} // namespace rsl::test
