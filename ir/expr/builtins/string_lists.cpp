// Lists that are written in one string, such as "a, b, c".
#include "ir/expr/builtins/arguments.h"
#include "ir/expr/operators.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <cfloat>

namespace rsl {
namespace {

constexpr llvm::StringRef CommaOrSpace = ", ";
constexpr llvm::StringRef CommaOrWhitespace = ", \t\r\n";

Value stringListSize(const BuiltinCall& call) {
  if (!allStrings(call.arguments))
    return errorFor(call[0]);
  size_t count = 0;
  for (StringItems items(call[0].asString(), stringOr(call, 1, CommaOrSpace)); items.next();)
    ++count;
  return countValue(count);
}

struct NumberSummary {
  double sum = 0;
  // HTCondor starts from these, so the greatest of negative numbers is about 0.
  double least = FLT_MAX;
  double greatest = FLT_MIN;
  double average = 0;
};

/// The result is an integer if every item is written as one, even for an average.
template <double NumberSummary::* Figure>
Value summarised(const BuiltinCall& call) {
  if (!allStrings(call.arguments))
    return errorFor(call[0]);
  NumberSummary summary;
  double count = 0;
  bool allWhole = true;
  StringItems items(call[0].asString(), stringOr(call, 1, CommaOrSpace));
  while (const std::optional<llvm::StringRef> item = items.next()) {
    const Value number = toReal(Value::string(*item));
    if (!number.isReal())
      return number;
    allWhole &= item->find_first_not_of("+-0123456789") == llvm::StringRef::npos;
    summary.sum += number.asReal();
    summary.least = std::min(summary.least, number.asReal());
    summary.greatest = std::max(summary.greatest, number.asReal());
    summary.average = summary.sum / ++count;
  }
  if (count == 0)
    return summary.*Figure == 0 ? Value::real(0) : Value::undefined();
  return allWhole ? Value::integer(truncated<int64_t>(summary.*Figure)) : Value::real(summary.*Figure);
}

/// The tests of membership take one undefined argument for an empty string, but not both.
std::optional<Value> membershipObstacle(const BuiltinCall& call) {
  for (const Value argument : call.arguments)
    if (!argument.isString() && !argument.isUndefined())
      return errorFor(argument);
  return call[0].isUndefined() && call[1].isUndefined() ? std::optional(call[0]) : std::nullopt;
}

template <bool IgnoresCase>
Value hasItem(const BuiltinCall& call) {
  if (const std::optional<Value> obstacle = membershipObstacle(call))
    return *obstacle;
  const llvm::StringRef wanted = stringOr(call, 0, "");
  StringItems items(stringOr(call, 1, ""), stringOr(call, 2, CommaOrWhitespace));
  while (const std::optional<llvm::StringRef> item = items.next())
    if (IgnoresCase ? item->equals_insensitive(wanted) : *item == wanted)
      return Value::boolean(true);
  return Value::boolean(false);
}

template <bool IgnoresCase>
Value isSubset(const BuiltinCall& call) {
  if (const std::optional<Value> obstacle = membershipObstacle(call))
    return *obstacle;
  if (stringOr(call, 0, "").empty())
    return Value::boolean(true);
  auto itemsIn = [&](size_t index) {
    llvm::StringSet<> set;
    StringItems items(stringOr(call, index, ""), stringOr(call, 2, CommaOrWhitespace));
    while (const std::optional<llvm::StringRef> item = items.next())
      set.insert(IgnoresCase ? item->lower() : item->str());
    return set;
  };
  const llvm::StringSet<> part = itemsIn(0);
  const llvm::StringSet<> whole = itemsIn(1);
  return Value::boolean(
      !part.empty() && llvm::all_of(part.keys(), [&](llvm::StringRef item) { return whole.contains(item); }));
}

/// Unlike the others, this one does not trim the items.
Value listsIntersect(const BuiltinCall& call) {
  if (const std::optional<Value> exception = exceptionAmong(call.arguments))
    return *exception;
  if (!allStrings(call.arguments))
    return Value::error();
  const llvm::StringRef delimiters = stringOr(call, 2, "").empty() ? CommaOrSpace : call[2].asString();
  llvm::SmallVector<llvm::StringRef> left;
  llvm::SmallVector<llvm::StringRef> right;
  llvm::SplitString(call[0].asString(), left, delimiters);
  llvm::SplitString(call[1].asString(), right, delimiters);
  llvm::sort(right);
  return Value::boolean(
      llvm::any_of(left, [&](llvm::StringRef item) { return std::ranges::binary_search(right, item); }));
}

} // namespace

llvm::ArrayRef<Builtin> stringListBuiltins() {
  static constexpr Builtin Table[] = {
      {"stringListSize", 1, 2, Arguments::Plain, stringListSize},
      {"stringListSum", 1, 2, Arguments::Plain, summarised<&NumberSummary::sum>},
      {"stringListAvg", 1, 2, Arguments::Plain, summarised<&NumberSummary::average>},
      {"stringListMin", 1, 2, Arguments::Plain, summarised<&NumberSummary::least>},
      {"stringListMax", 1, 2, Arguments::Plain, summarised<&NumberSummary::greatest>},
      {"stringListMember", 2, 3, Arguments::Plain, hasItem<false>},
      {"stringListIMember", 2, 3, Arguments::Plain, hasItem<true>},
      {"stringListSubsetMatch", 2, 3, Arguments::Plain, isSubset<false>},
      {"stringListISubsetMatch", 2, 3, Arguments::Plain, isSubset<true>},
      {"stringListsIntersect", 2, 3, Arguments::Plain, listsIntersect},
  };
  return Table;
}

} // namespace rsl
