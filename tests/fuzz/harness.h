// What the fuzz targets share. scripts/fuzz builds and runs them.
#pragma once

#include "ir/model/compilation.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace rsl::fuzz {

/// Each target defines this. It fails by crashing.
void tryInput(llvm::StringRef bytes);

/// A compilation whose only file is "input". Its diagnostics are printed when it ends, to try the printer
/// too.
struct Trial {
  explicit Trial(llvm::StringRef bytes);
  ~Trial();
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  llvm::vfs::InMemoryFileSystem files;
  Compilation compilation;
};

/// Converts a file that is not RSL. If that succeeds, the result must compile too.
void checkConversion(llvm::StringRef bytes);

} // namespace rsl::fuzz
