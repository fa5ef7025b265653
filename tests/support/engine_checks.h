// Workflows that every engine must run alike.
#pragma once

#include "tests/support/sandbox.h"

namespace rsl::test {

/// Writes `texts.rsl`, whose tasks pass awkward text through names, paths, arguments and variables, and use
/// tools, directories, replicas and retries.
void writeAwkwardWorkflow(const Sandbox& sandbox);
void checkAwkwardResults(const Sandbox& sandbox);

} // namespace rsl::test
