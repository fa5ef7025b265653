// `--pool`: the machines of a scheduler that is running.
#pragma once

#include "tools/driver/session.h"

namespace rsl {

/// For each `--pool`, a file with the scheduler's answer. It is asked unless its last answer is younger than
/// `--ttl`. Fails the command if it does not answer.
std::vector<std::string> livePoolFiles(Session& session);

} // namespace rsl
