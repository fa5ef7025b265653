#pragma once

#include "tools/runner/run_state.h"

namespace rsl {

struct Forecast {
  /// The share of the planned speed that the run has had so far.
  double pace = 1;
  double secondsLeft = 0;
};

/// The adaptive broker's estimate, `(T - Σ Ti·Fi) / mean(F)`. T is how long the plan gives this run's tasks,
/// and the sum is how long it takes to do as much of their work as is done by `now`.
Forecast forecastFinish(const RunState& state, double now);

} // namespace rsl
