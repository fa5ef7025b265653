#pragma once

#include "ir/model/compilation.h"
#include "ir/model/program.h"

namespace rsl::test {

/// RSL text, compiled in memory.
struct Compiled {
  explicit Compiled(const std::string& text);

  /// The program of a text that must have no errors.
  Program& valid();
  /// Removes the diagnostics so far, and returns them as they would be printed.
  std::string diagnostics();

  Compilation compilation;
  std::optional<Program> program;
};

} // namespace rsl::test
