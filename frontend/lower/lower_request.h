#pragma once

#include "frontend/expand/expander.h"
#include "ir/model/program.h"

namespace rsl {

/// Adds the requests, and the ports of the resources that have some.
void lowerRequests(Expander& expander, const LoadedProgram& loaded, const Pool& pool, Program& program);

} // namespace rsl
