// Starting the scripts of an emitted folder.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

namespace rsl {

/// The descriptor on which the scripts expect a run's lock.
constexpr int ScriptLockDescriptor = 9;

struct ScriptResult {
  bool succeeded = false;
  std::string out;
  std::string err;
};

/// Runs bash with these arguments, to its end.
ScriptResult runScript(llvm::ArrayRef<std::string> arguments);

/// A bash that works on by itself, and writes to a log.
class BackgroundScript {
public:
  /// It shares the open file `lock`. Unless it `outlivesUs`, it gets SIGTERM when this process ends.
  BackgroundScript(llvm::ArrayRef<std::string> arguments, const std::string& log, int lock, bool outlivesUs);

  bool hasEnded();
  bool hasFailed() { return hasEnded() && *status_ != 0; }

private:
  int process_ = -1;
  std::optional<int> status_;
};

/// Empty if it cannot be read.
std::string contentOf(const std::string& path, uint64_t offset = 0);

} // namespace rsl
