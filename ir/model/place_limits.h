#pragma once

#include "ir/model/request_evaluator.h"

namespace rsl {

/// The machine that comes nearest to meeting a place's condition, which compares an attribute with an amount.
struct NearestMachine {
  OfferId offer;
  Symbol attribute;
  bool wantsMore = true;
  /// In the unit of its ad.
  double amount = 0;
};

/// Nothing if the condition has another form, or no machine in the place's domain has the attribute.
std::optional<NearestMachine> findNearestMachine(const Choice& place, const RequestCondition& condition,
                                                 const RequestProblem& problem);

} // namespace rsl
