// Comparisons that forgive rounding: two reals are equal within 1e-9 * max(1, |a|, |b|).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace rsl {

constexpr double Unlimited = std::numeric_limits<double>::infinity();

inline bool atMost(double a, double b) {
  return a <= b || (std::isfinite(a - b) && a - b <= 1e-9 * std::max({1.0, std::abs(a), std::abs(b)}));
}

inline bool nearlyEqual(double a, double b) { return atMost(a, b) && atMost(b, a); }

inline bool clearlyLess(double a, double b) { return !atMost(b, a); }

} // namespace rsl
