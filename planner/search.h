// What every planner's strategies are given, and how they end.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace rsl {

struct SearchOptions {
  static constexpr unsigned DefaultEffort = 5;

  /// From 0 to 9. It bounds the counted work, so the result does not depend on the machine or the threads.
  unsigned effort = DefaultEffort;
  uint64_t seed = 0;

  /// A search ends by then, with the best that it has.
  std::optional<std::chrono::steady_clock::time_point> stopAt;

  bool mustStop() const { return stopAt && std::chrono::steady_clock::now() >= *stopAt; }
};

enum class Verdict : uint8_t {
  /// There is a plan, and it is proved that none is better.
  Optimal,
  Feasible,
  /// It is proved that there is no plan.
  Infeasible,
  /// None was found, which proves nothing.
  GaveUp,
};

} // namespace rsl
