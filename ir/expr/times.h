// Absolute and relative times as text, in the forms that HTCondor reads and writes.
#pragma once

#include "ir/expr/expr.h"

#include <ctime>
#include <optional>
#include <string>

namespace rsl {

/// `2003-01-25T09:00:00-06:00`
std::string absTimeText(Value time);
/// `1+02:03:04`, without the leading parts that are zero.
std::string relTimeText(double seconds);

/// Whether `expr` is `absTime` or `relTime` of one quoted string, which HTCondor takes for a literal.
bool isTimeLiteral(const Expr& expr);
/// The time that such a call spells; nothing if its string is malformed.
std::optional<Value> timeLiteralValue(const Expr& call);

/// The calendar fields of an absolute time, in its own zone.
std::tm calendarOf(Value time);
/// Likewise in this machine's zone.
std::tm localCalendarAt(int64_t seconds);
/// An absolute time in this machine's zone.
Value localTimeAt(int64_t seconds);

/// A span of time without its sign.
struct ClockParts {
  explicit ClockParts(double span);

  int days;
  int hours;
  int minutes;
  double seconds;
};

} // namespace rsl
