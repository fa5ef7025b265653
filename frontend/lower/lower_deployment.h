#pragma once

#include "frontend/expand/expander.h"
#include "ir/model/deployment.h"

namespace rsl {

/// The program's deployments. Interfaces and components are checked even if there is none.
std::vector<Deployment> lowerDeployments(Expander& expander, const Pool& pool);

} // namespace rsl
