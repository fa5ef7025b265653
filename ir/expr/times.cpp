#include "ir/expr/times.h"

#include "ir/expr/operators.h"
#include "ir/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rsl {
namespace {

constexpr int SecondsInDay = 86400;

int digitsValue(llvm::StringRef digits) {
  int value = 0;
  return digits.consumeInteger(10, value) ? 0 : value;
}

/// Removes `Z`, `+hhmm` or `+hh:mm` from the end, and returns it in seconds.
std::optional<int> takeZone(llvm::StringRef& text) {
  if (const llvm::StringRef trimmed = text.rtrim();
      trimmed.size() > 1 && trimmed.ends_with_insensitive("z")) {
    text = trimmed.drop_back();
    return 0;
  }
  for (const size_t length : {5, 6}) {
    const llvm::StringRef zone = text.take_back(length);
    if (text.size() <= length || (zone[0] != '+' && zone[0] != '-') || (length == 6 && zone[3] != ':'))
      continue;
    const llvm::StringRef hours = zone.substr(1, 2);
    const llvm::StringRef minutes = zone.take_back(2);
    if (!llvm::all_of(hours, llvm::isDigit) || !llvm::all_of(minutes, llvm::isDigit))
      break;
    text = text.drop_back(length);
    return (zone[0] == '-' ? -60 : 60) * (digitsValue(hours) * 60 + digitsValue(minutes));
  }
  return std::nullopt;
}

/// Four digits of year and up to five more fields of two, with anything between them.
std::optional<Value> parseAbsTime(llvm::StringRef text) {
  const std::optional<int> zone = takeZone(text);
  auto field = [&](size_t width) -> std::optional<int> {
    text = text.drop_until(llvm::isDigit);
    if (text.size() < width)
      return std::nullopt;
    return digitsValue(std::exchange(text, text.drop_front(width)).take_front(width));
  };
  const std::optional<int> year = field(4);
  if (!year)
    return std::nullopt;
  std::tm calendar{};
  calendar.tm_year = *year - 1900;
  calendar.tm_mon = field(2).value_or(1) - 1;
  for (int* part : {&calendar.tm_mday, &calendar.tm_hour, &calendar.tm_min, &calendar.tm_sec})
    *part = field(2).value_or(0);
  if (llvm::any_of(text, llvm::isDigit))
    return std::nullopt;
  const int64_t wallClock = timegm(&calendar);
  if (wallClock == -1)
    return std::nullopt;
  const int offset = zone ? *zone : localTimeAt(std::mktime(&calendar)).zoneOffset();
  return Value::absTime(wallClock - offset, offset);
}

/// `[-][[[days+]hours:]minutes:]seconds` or `1d 2h 3m 4s`, read from the end.
std::optional<Value> parseRelTime(llvm::StringRef text) {
  auto takeMark = [&](llvm::StringRef marks) {
    text = text.rtrim();
    const bool found = !text.empty() && marks.contains(text.back());
    text = text.drop_back(found ? 1 : 0).rtrim();
    return found;
  };
  auto dropDigits = [&] { text = text.rtrim("0123456789"); };

  double seconds = 0;
  if (takeMark("sS") || (!text.empty() && llvm::isDigit(text.back()))) {
    const llvm::StringRef before = text;
    dropDigits();
    if (text.consume_back("."))
      dropDigits();
    seconds = std::strtod(before.drop_front(text.size()).str().c_str(), nullptr);
  }
  uint32_t whole = 0;
  for (const auto& [marks, length] : {std::pair{"mM:", 60U}, {"hH:", 3600U}, {"dD+", SecondsInDay}}) {
    if (!takeMark(marks))
      continue;
    const llvm::StringRef before = text;
    dropDigits();
    whole += length * digitsValue(before.drop_front(text.size()));
  }
  const double sign = takeMark("-") ? -1 : 1;
  if (!text.empty())
    return std::nullopt;
  return Value::relTime(sign * (static_cast<int32_t>(whole) + seconds));
}

} // namespace

ClockParts::ClockParts(double span) {
  span = std::abs(span);
  const auto whole = truncated<int32_t>(span);
  days = whole / SecondsInDay;
  hours = whole % SecondsInDay / 3600;
  minutes = whole % 3600 / 60;
  seconds = whole % 60 + (span - std::floor(span));
}

std::tm calendarOf(Value time) {
  const auto wallClock =
      static_cast<std::time_t>(static_cast<uint64_t>(time.asInteger()) + time.zoneOffset());
  std::tm calendar{};
  gmtime_r(&wallClock, &calendar);
  return calendar;
}

std::tm localCalendarAt(int64_t seconds) {
  const std::time_t clock = seconds;
  std::tm calendar{};
  localtime_r(&clock, &calendar);
  return calendar;
}

Value localTimeAt(int64_t seconds) {
  return Value::absTime(seconds, static_cast<int32_t>(localCalendarAt(seconds).tm_gmtoff));
}

std::string absTimeText(Value time) {
  const std::tm at = calendarOf(time);
  const int64_t zone = std::abs(int64_t{time.zoneOffset()});
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}{}{:02}:{:02}", int64_t{at.tm_year} + 1900,
                     at.tm_mon + 1, at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec,
                     time.zoneOffset() > 0 ? '+' : '-', zone / 3600, zone / 60 % 60);
}

std::string relTimeText(double seconds) {
  const ClockParts parts(seconds);
  std::string text = seconds < 0 ? "-" : "";
  if (parts.days != 0)
    text += fmt::format("{}+", parts.days);
  if (parts.days != 0 || parts.hours != 0)
    text += fmt::format("{:02}:", parts.hours);
  if (parts.days != 0 || parts.hours != 0 || parts.minutes != 0)
    text += fmt::format("{:02}:", parts.minutes);
  return text + fmt::format("{:02g}", parts.seconds);
}

bool isTimeLiteral(const Expr& expr) {
  if (expr.op != Op::Call || expr.operands.size() != 1 || expr.operand(0).op != Op::Literal ||
      !expr.operand(0).literal.isString())
    return false;
  return expr.name.folded().text() == "abstime" || expr.name.folded().text() == "reltime";
}

std::optional<Value> timeLiteralValue(const Expr& call) {
  const llvm::StringRef text = call.operand(0).literal.asString();
  return call.name.folded().text() == "abstime" ? parseAbsTime(text) : parseRelTime(text);
}

} // namespace rsl
