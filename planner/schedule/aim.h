#pragma once

#include "ir/plan/workflow_plan.h"

namespace rsl {

/// The limits that a schedule must meet, from which follows what it minimises.
struct Aim {
  double deadline = Unlimited;
  double budget = Unlimited;

  /// A deadline that no schedule comes near, for finding the cheapest.
  static constexpr double Distant = 1e12;

  Objective objective() const { return deadline < Unlimited ? Objective::Cost : Objective::Makespan; }
  double valueOf(double makespan, double cost) const { return deadline < Unlimited ? cost : makespan; }

  bool isMetBy(double makespan, double cost) const {
    // Half the verifier's tolerance, since it adds the same numbers in another order.
    auto isWithin = [](double value, double limit) {
      return value <= limit + (5e-10 * std::max(1.0, limit));
    };
    return isWithin(makespan, deadline) && isWithin(cost, budget);
  }
};

} // namespace rsl
