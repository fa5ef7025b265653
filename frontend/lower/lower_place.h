#pragma once

#include "frontend/lower/formula_reader.h"
#include "ir/model/request.h"

namespace rsl {

/// Adds the `condition` at `site`, an entry for each operand of its `&&`, so that each can be blamed alone.
void lowerCondition(Expander& expander, Site site, std::vector<RequestCondition>& conditions);

/// Gives `place` the conditions and effects on `node` of the component that the statement at `site` names.
/// What speaks of the component's ports is for deployments, and is left out.
void lowerPlacedComponent(Expander& expander, Site site, Choice& place);

} // namespace rsl
