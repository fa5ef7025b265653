// Each file in this folder is one command: its flags, and the phases that it runs.
#pragma once

#include "tools/driver/session.h"

namespace rsl {

Command evalCommand();
Command lintCommand();
Command matchCommand();

inline std::vector<Command> allCommands() {
  return {
      lintCommand(),
      matchCommand(),
      evalCommand(),
  };
}

} // namespace rsl
