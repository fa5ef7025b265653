// Each file in this folder is one command: its flags, and the phases that it runs.
#pragma once

#include "tools/driver/session.h"

namespace rsl {

Command lintCommand();

inline std::vector<Command> allCommands() {
  return {
      lintCommand(),
  };
}

} // namespace rsl
