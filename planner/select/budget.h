#pragma once

#include "planner/search.h"

#include <cmath>

namespace rsl::selection {

/// Counted work. A unit is about one estimate of one measure, or one step of the evaluator.
class Budget {
public:
  /// `share` of what `--effort` allows.
  explicit Budget(const SearchOptions& options, double share = 1)
      : options_(options), left_(static_cast<int64_t>(share * 1e6 * std::pow(3, options.effort))) {}

  void spend(size_t work) { left_ -= static_cast<int64_t>(work); }
  int64_t left() const { return left_; }
  void refill(int64_t work) { left_ = work; }

  bool isOutOfTime() const { return options_.mustStop(); }
  bool isSpent() {
    constexpr unsigned CallsBetweenLooksAtTheClock = 32;
    if (left_ > 0 && calls_++ % CallsBetweenLooksAtTheClock == 0 && options_.mustStop())
      left_ = 0;
    return left_ <= 0;
  }

private:
  const SearchOptions& options_;
  int64_t left_;
  unsigned calls_ = 0;
};

} // namespace rsl::selection
