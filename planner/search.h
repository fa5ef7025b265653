// What every planner's strategies are given, and how they end.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

namespace rsl {

struct SearchOptions {
  static constexpr unsigned DefaultEffort = 5;

  /// From 0 to 9. It bounds the counted work, so the result does not depend on the machine or the threads.
  unsigned effort = DefaultEffort;
  uint64_t seed = 0;

  /// Whether a workflow's short tasks may be joined into jobs.
  bool joinsTasks = true;

  /// With either of these, a search may end early with the best that it has.
  std::optional<std::chrono::steady_clock::time_point> stopAt;
  const std::atomic<bool>* interrupted = nullptr;
  /// Hears what share of the work is done, from one thread at a time.
  std::function<void(double)> onProgress;

  bool mustStop() const {
    return (interrupted && *interrupted) || (stopAt && std::chrono::steady_clock::now() >= *stopAt);
  }
  void reportProgress(double share) const {
    if (onProgress)
      onProgress(share);
  }

  /// The options of a search that does the work from one share of the whole to another.
  SearchOptions part(double from, double to) const {
    SearchOptions options = *this;
    if (onProgress)
      options.onProgress = [from, to, whole = onProgress](double share) {
        whole(from + (share * (to - from)));
      };
    return options;
  }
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
