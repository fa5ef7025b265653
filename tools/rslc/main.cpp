#include "tools/driver/driver.h"

#include <vector>

int main(int argc, char** argv) {
  const std::vector<llvm::StringRef> arguments(argv + 1, argv + argc);
  return static_cast<int>(rsl::runDriver(arguments));
}
