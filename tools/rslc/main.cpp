#include "ir/support/limits.h"
#include "tools/driver/driver.h"

#include <llvm/Support/thread.h>

int main(int argc, char** argv) {
  const std::vector<llvm::StringRef> arguments(argv + 1, argv + argc);
  rsl::ExitStatus status{};
  // The limits on nesting and recursion assume this much stack, whatever `ulimit -s` says.
  const std::optional<unsigned> stackBytes = rsl::Limits::StackBytes;
  llvm::thread(stackBytes, [&] { status = rsl::runDriver(arguments); }).join();
  return static_cast<int>(status);
}
