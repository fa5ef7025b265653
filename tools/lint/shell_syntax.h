#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace rsl {

struct ShellMistake {
  size_t offset;
  std::string message;
};

/// The first place at which bash would refuse `command`. It starts no shell. Where it is in doubt, as inside
/// `[[ ]]` and arithmetic, it accepts.
std::optional<ShellMistake> findShellMistake(llvm::StringRef command);

} // namespace rsl
