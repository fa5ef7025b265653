#include "stdlib/library.h"

namespace rsl {

llvm::ArrayRef<LibraryFile> libraryFiles() {
  static constexpr LibraryFile Files[] = {
#include "stdlib.inc"
  };
  return Files;
}

} // namespace rsl
