// The one way in which every reader gets its text.
#pragma once

#include "ir/support/diagnostics.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace rsl {

constexpr llvm::StringRef NoBreakSpace = "\xC2\xA0";

/// `text` without spaces of either kind at its ends.
llvm::StringRef trimSpaces(llvm::StringRef text);

/// Adds `bytes` to `sources` as UTF-8 with plain newlines and spaces, whether they came with a byte-order
/// mark, CRLF, in UTF-16, in Latin-1 or through gzip. Gives no id, after a diagnostic at `from`, for what is
/// not text.
SourceId addSourceText(std::string name, std::unique_ptr<llvm::MemoryBuffer> bytes, SourceRange from,
                       SourceSet& sources, Diagnostics& diagnostics);

/// Likewise for a file; `-` on the command line, where `from` is nowhere, is standard input.
SourceId readSourceText(llvm::vfs::FileSystem& files, llvm::StringRef path, SourceRange from,
                        SourceSet& sources, Diagnostics& diagnostics);

} // namespace rsl
