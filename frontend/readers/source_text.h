// The one way in which every reader gets its text.
#pragma once

#include "ir/support/diagnostics.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace rsl {

/// Adds `bytes` to `sources` as UTF-8 with plain newlines, whether they came with a byte-order mark, CRLF,
/// in UTF-16 or in Latin-1. Gives no id, after a diagnostic at `from`, for what is not text.
SourceId addSourceText(std::string name, std::unique_ptr<llvm::MemoryBuffer> bytes, SourceRange from,
                       SourceSet& sources, Diagnostics& diagnostics);

/// Likewise for a file; `-` on the command line, where `from` is nowhere, is standard input.
SourceId readSourceText(llvm::vfs::FileSystem& files, llvm::StringRef path, SourceRange from,
                        SourceSet& sources, Diagnostics& diagnostics);

} // namespace rsl
