#pragma once

#include "frontend/lower/value_reader.h"
#include "ir/model/deployment.h"

namespace rsl {

/// Gives `op`, which has its role and its ports, the conditions, effects and costs of `bodies`.
/// A property of unknown dimension takes that of the first effect on it.
void lowerFormulas(Expander& expander, llvm::ArrayRef<Entity*> bodies, Operator& op, Deployment& deployment);

} // namespace rsl
