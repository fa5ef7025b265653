// The clock, and making, splitting and formatting times.
#include "ir/expr/builtins/arguments.h"
#include "ir/expr/operators.h"
#include "ir/expr/times.h"

namespace rsl {
namespace {

int64_t nowIn(const BuiltinCall& call) { return call.evaluator.environment().now; }
bool isAbsTime(Value value) { return value.kind() == Value::Kind::AbsTime; }
bool isRelTime(Value value) { return value.kind() == Value::Kind::RelTime; }

/// HTCondor holds these in 32 bits.
int32_t wholeSeconds(Value value) {
  return value.isInteger() ? static_cast<int32_t>(value.asInteger()) : truncated<int32_t>(value.asReal());
}

Value dayTime(const BuiltinCall& call) {
  const std::tm now = localCalendarAt(nowIn(call));
  return Value::relTime((now.tm_hour * 3600) + (now.tm_min * 60) + now.tm_sec);
}

Value makeAbsTime(const BuiltinCall& call) {
  if (call.size() == 0)
    return localTimeAt(nowIn(call));
  if (isTimeLiteral(call.expr))
    return timeLiteralValue(call.expr).value_or(Value::error());
  if (call.size() == 2 && !call[1].isNumber() && !isRelTime(call[1]))
    return errorFor(call[1]);
  const Value time = call[0];
  if (time.isExceptional() || time.isString() || isAbsTime(time))
    return time;
  if (!time.isNumber() && !isRelTime(time))
    return Value::error();
  if (call.size() == 1)
    return localTimeAt(wholeSeconds(time));
  if (time.isInteger() && wholeSeconds(call[1]) == -1)
    return call.evaluator.host() ? Value::error() : call.evaluator.abandon();
  return Value::absTime(wholeSeconds(time), wholeSeconds(call[1]));
}

Value makeRelTime(const BuiltinCall& call) {
  // HTCondor evaluates its literal to a real, and does not read a computed string at all.
  if (isTimeLiteral(call.expr)) {
    const std::optional<Value> span = timeLiteralValue(call.expr);
    return span ? Value::real(span->asReal()) : Value::error();
  }
  const Value time = call[0];
  if (time.isString())
    return Value::relTime(0);
  if (time.isInteger())
    return Value::relTime(wholeSeconds(time));
  if (time.isReal() || isAbsTime(time) || isRelTime(time))
    return Value::relTime(time.asReal());
  return undefinedOrError(time);
}

Value interval(const BuiltinCall& call) {
  const Value whole = toInteger(call[0]);
  if (!whole.isInteger())
    return errorFor(whole);
  const ClockParts parts(wholeSeconds(whole));
  const char* sign = wholeSeconds(whole) < 0 ? "-" : "";
  if (parts.days != 0)
    return newString(call,
                     fmt::format("{}{}+{:02}:{:02}:{:02}", sign, std::abs(parts.days), std::abs(parts.hours),
                                 std::abs(parts.minutes), std::abs(parts.seconds)));
  if (parts.hours != 0)
    return newString(call, fmt::format("{}{}:{:02}:{:02}", sign, parts.hours, parts.minutes, parts.seconds));
  if (parts.minutes != 0)
    return newString(call, fmt::format("{}{}:{:02}", sign, parts.minutes, parts.seconds));
  return newString(call, fmt::format("{}{}", sign, parts.seconds));
}

/// A field of an absolute time, in this machine's zone.
template <int std::tm::* Field, int Base = 0>
Value calendarField(const BuiltinCall& call) {
  return isAbsTime(call[0]) ? Value::integer(localCalendarAt(call[0].asInteger()).*Field + int64_t{Base})
                            : errorFor(call[0]);
}

/// A field that a relative time has too: how many `Unit`s there are in what is left of a `Period`.
template <int std::tm::* Field, int Period, int Unit>
Value clockField(const BuiltinCall& call) {
  return isRelTime(call[0]) ? Value::integer(wholeSeconds(call[0]) % Period / Unit)
                            : calendarField<Field>(call);
}

Value daysIn(const BuiltinCall& call) {
  return isRelTime(call[0]) ? Value::integer(wholeSeconds(call[0]) / 86400) : errorFor(call[0]);
}

struct CalendarAttribute {
  llvm::StringRef name;
  int std::tm::* field;
  int base;
};
constexpr CalendarAttribute CalendarAttributes[] = {
    {"Year", &std::tm::tm_year, 1900}, {"Month", &std::tm::tm_mon, 1},   {"Day", &std::tm::tm_mday, 0},
    {"Hours", &std::tm::tm_hour, 0},   {"Minutes", &std::tm::tm_min, 0}, {"Seconds", &std::tm::tm_sec, 0}};

/// A number as a time in this machine's zone; other values as they are.
Value asMoment(Value time) {
  if (!time.isNumber())
    return time;
  return localTimeAt(time.isInteger() ? time.asInteger() : wholeSeconds(time));
}

Value splitTime(const BuiltinCall& call) {
  const Value time = asMoment(call[0]);
  AdBuilder ad(call.evaluator.arena());
  if (isAbsTime(time)) {
    const std::tm calendar = calendarOf(time);
    ad.set(Symbol("Type"), Value::string("AbsoluteTime"));
    for (const auto& [name, field, base] : CalendarAttributes)
      ad.set(Symbol(name), Value::integer(calendar.*field + int64_t{base}));
    ad.set(Symbol("Offset"), Value::integer(time.zoneOffset()));
  } else if (isRelTime(time)) {
    // The sign goes on the first part that is not zero.
    const ClockParts parts(time.asReal());
    int sign = time.asReal() < 0 ? -1 : 1;
    ad.set(Symbol("Type"), Value::string("RelativeTime"));
    for (const auto& [name, part] :
         {std::pair{"Days", parts.days}, {"Hours", parts.hours}, {"Minutes", parts.minutes}})
      ad.set(Symbol(name), Value::integer(part > 0 ? part * std::exchange(sign, 1) : part));
    ad.set(Symbol("Seconds"), Value::real(sign * parts.seconds));
  } else {
    return undefinedOrError(time);
  }
  return Value::ad(ad.finish());
}

/// The fields of an ad such as `splitTime()` gives, as they are, even out of range.
std::tm calendarFromAd(Evaluator& evaluator, const Ad& ad) {
  std::tm calendar{};
  for (const auto& [name, field, base] : CalendarAttributes)
    if (const Value* stored = ad.find(Symbol(name)))
      if (const Value value = evaluator.recover(evaluator.force(ad, *stored)); value.isInteger())
        calendar.*field = static_cast<int>(value.asInteger() - base);
  std::tm date{};
  date.tm_year = calendar.tm_year;
  date.tm_mon = calendar.tm_mon;
  date.tm_mday = calendar.tm_mday;
  timegm(&date);
  calendar.tm_wday = date.tm_wday;
  calendar.tm_yday = date.tm_yday;
  return calendar;
}

Value formatTime(const BuiltinCall& call) {
  const Value time = asMoment(call.size() == 0 ? Value::integer(nowIn(call)) : call[0]);
  if ((!isAbsTime(time) && !time.isAd()) || (call.size() == 2 && !call[1].isString()))
    return errorFor(time);
  std::tm calendar = time.isAd() ? calendarFromAd(call.evaluator, time.asAd()) : calendarOf(time);
  calendar.tm_zone = nullptr;
  std::array<char, 1023> text{};
  const size_t length =
      std::strftime(text.data(), text.size(), stringOr(call, 1, "%c").str().c_str(), &calendar);
  return newString(call, {text.data(), length});
}

} // namespace

llvm::ArrayRef<Builtin> timeBuiltins() {
  static constexpr Builtin Table[] = {
      {"time", 0, 0, Arguments::Plain, [](const BuiltinCall& call) { return Value::integer(nowIn(call)); }},
      {"currentTime", 0, 0, Arguments::Plain, makeAbsTime},
      {"dayTime", 0, 0, Arguments::Plain, dayTime},
      {"timeZoneOffset", 0, 0, Arguments::Plain,
       [](const BuiltinCall& call) { return Value::relTime(localTimeAt(nowIn(call)).zoneOffset()); }},
      {"absTime", 0, 2, Arguments::Plain, makeAbsTime},
      {"relTime", 1, 1, Arguments::Plain, makeRelTime},
      {"interval", 1, 1, Arguments::Plain, interval},
      {"splitTime", 1, 1, Arguments::Plain, splitTime},
      {"formatTime", 0, 2, Arguments::Plain, formatTime},
      {"getYear", 1, 1, Arguments::Plain, calendarField<&std::tm::tm_year, 1900>},
      {"getMonth", 1, 1, Arguments::Plain, calendarField<&std::tm::tm_mon, 1>},
      {"getDayOfYear", 1, 1, Arguments::Plain, calendarField<&std::tm::tm_yday>},
      {"getDayOfMonth", 1, 1, Arguments::Plain, calendarField<&std::tm::tm_mday>},
      {"getDayOfWeek", 1, 1, Arguments::Plain, calendarField<&std::tm::tm_wday>},
      {"getDays", 1, 1, Arguments::Plain, daysIn},
      {"getHours", 1, 1, Arguments::Plain, clockField<&std::tm::tm_hour, 86400, 3600>},
      {"getMinutes", 1, 1, Arguments::Plain, clockField<&std::tm::tm_min, 3600, 60>},
      {"getSeconds", 1, 1, Arguments::Plain, clockField<&std::tm::tm_sec, 60, 1>},
  };
  return Table;
}

} // namespace rsl
