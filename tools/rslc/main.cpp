#include "tools/driver/driver.h"

#include <llvm/Support/Compiler.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  const std::vector<llvm::StringRef> arguments(argv + 1, argv + argc);
  const int status = static_cast<int>(rsl::runDriver(arguments));
  // The leak check runs at a normal exit. Otherwise, freeing ANTLR's tables would only take time.
  if constexpr (LLVM_ADDRESS_SANITIZER_BUILD != 0)
    return status;
  std::fflush(nullptr);
  std::_Exit(status);
}
