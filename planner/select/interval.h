// What a number may still turn out to be.
#pragma once

#include "ir/support/tolerance.h"

namespace rsl::selection {

/// Holds every value that an expression can have. Where it has none (undefined, an error), that adds nothing.
/// False is 0, and true is 1.
struct Interval {
  double low = Unlimited;
  double high = -Unlimited;
  /// Whether it is known to have a value.
  bool isSure = false;

  static Interval none() { return {}; }
  static Interval anything() { return {-Unlimited, Unlimited, false}; }
  /// NaN stands for no value.
  static Interval point(double value) { return std::isnan(value) ? none() : Interval{value, value, true}; }
  static Interval truth(bool mayBeFalse, bool mayBeTrue, bool isSure) {
    return mayBeFalse || mayBeTrue ? Interval{mayBeFalse ? 0.0 : 1.0, mayBeTrue ? 1.0 : 0.0, isSure} : none();
  }

  bool isEmpty() const { return low > high; }
  bool isPoint() const { return low == high; }
  bool mayBeTrue() const { return !isEmpty() && (low != 0 || high != 0); }
  bool mayBeFalse() const { return low <= 0 && high >= 0; }
};

inline Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.isSure && b.isSure};
}

/// Two estimates of one number may miss each other by rounding alone.
inline Interval overlap(Interval a, Interval b) {
  const Interval both{std::max(a.low, b.low), std::min(a.high, b.high), a.isSure || b.isSure};
  if (!both.isEmpty())
    return both;
  return !a.isEmpty() && !b.isEmpty() && nearlyEqual(both.low, both.high)
             ? Interval{both.high, both.low, both.isSure}
             : Interval::none();
}

inline Interval operator-(Interval a) { return {-a.high, -a.low, a.isSure}; }

inline Interval operator+(Interval a, Interval b) {
  if (a.isEmpty() || b.isEmpty())
    return Interval::none();
  const double low = a.low + b.low;
  const double high = a.high + b.high;
  return {std::isnan(low) ? -Unlimited : low, std::isnan(high) ? Unlimited : high, a.isSure && b.isSure};
}

inline Interval operator*(Interval a, Interval b) {
  if (a.isEmpty() || b.isEmpty())
    return Interval::none();
  auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high, a.isSure && b.isSure};
}

inline Interval operator/(Interval a, Interval b) {
  if (a.isEmpty() || b.isEmpty())
    return Interval::none();
  if (a.isPoint() && b.isPoint() && b.low != 0)
    return {a.low / b.low, a.low / b.low, a.isSure && b.isSure};
  if (b.low > 0 || b.high < 0)
    return a * Interval{1 / b.high, 1 / b.low, b.isSure};
  // A division by zero is an error, or for a negative real minus infinity.
  if (b.low < 0 || a.low <= 0)
    return Interval::anything();
  return b.high == 0 ? Interval::none() : Interval{a.low / b.high, Unlimited, false};
}

inline Interval lesser(Interval a, Interval b) {
  if (a.isEmpty() || b.isEmpty())
    return Interval::none();
  return {std::min(a.low, b.low), std::min(a.high, b.high), a.isSure && b.isSure};
}

inline Interval greater(Interval a, Interval b) { return -lesser(-a, -b); }

} // namespace rsl::selection
