// Joining, cutting and comparing strings.
#include "ir/expr/builtins/arguments.h"
#include "ir/support/limits.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

Value concatenated(const BuiltinCall& call) {
  std::string text;
  for (const Value argument : call.arguments) {
    const Value part = toString(call, argument);
    if (!part.isString())
      return part;
    text += part.asString();
    if (text.size() > Limits::StringBytes)
      break;
  }
  return newString(call, text);
}

/// `join(list)`, `join(separator, list)` or `join(separator, items...)`.
Value joined(const BuiltinCall& call) {
  llvm::SmallVector<Value> parts(call.arguments);
  if (!parts.empty() && parts.size() <= 2 && isListArgument(call, parts.back())) {
    parts = {parts.size() == 2 ? call[0] : Value::string("")};
    llvm::append_range(parts, itemsOf(call, call.arguments.back()));
  }
  std::string text;
  llvm::StringRef separator;
  bool hasItems = false;
  for (const auto [index, argument] : llvm::enumerate(parts)) {
    const Value part = toString(call, argument);
    if (part.isError())
      return part;
    if (part.isUndefined() || text.size() > Limits::StringBytes)
      continue;
    if (index == 0) {
      separator = part.asString();
      continue;
    }
    // Empty items at the start get no separator.
    text += text.empty() ? "" : separator;
    text += part.asString();
    hasItems = true;
  }
  const std::optional<Value> undefined = undefinedAmong(parts);
  return undefined && !hasItems ? *undefined : newString(call, text);
}

template <bool ToUpper>
Value recased(const BuiltinCall& call) {
  const Value text = toString(call, call[0]);
  if (!text.isString())
    return text;
  return newString(call, ToUpper ? text.asString().upper() : text.asString().lower());
}

/// A negative offset counts from the end, and a negative length stops short of it.
Value substring(const BuiltinCall& call) {
  if (const std::optional<Value> undefined = undefinedAmong(call.arguments))
    return *undefined;
  if (!call[0].isString() || !std::ranges::all_of(call.arguments.drop_front(), &Value::isInteger))
    return errorFor(call[0]);
  const llvm::StringRef text = call[0].asString();
  const int64_t offset = static_cast<int32_t>(call[1].asInteger());
  const llvm::StringRef rest = offset < 0 ? text.take_back(-offset) : text.substr(offset);
  if (call.size() == 2)
    return Value::string(rest);
  const int64_t length = static_cast<int32_t>(call[2].asInteger());
  return Value::string(length < 0 ? rest.drop_back(std::min<size_t>(-length, rest.size()))
                                  : rest.take_front(length));
}

template <bool IgnoresCase>
Value ordered(const BuiltinCall& call) {
  if (const std::optional<Value> undefined = undefinedAmong(call.arguments))
    return *undefined;
  const Value texts[] = {toString(call, call[0]), toString(call, call[1])};
  if (const std::optional<Value> error = exceptionAmong(texts))
    return *error;
  const llvm::StringRef left = texts[0].asString();
  const llvm::StringRef right = texts[1].asString();
  return Value::integer(IgnoresCase ? left.compare_insensitive(right) : left.compare(right));
}

/// An empty item is kept only between two of the same separator, and never for spaces.
Value splitAtSeparators(const BuiltinCall& call) {
  if (!allStrings(call.arguments))
    return errorFor(call[0]);
  const llvm::StringRef separators = stringOr(call, 1, ", \t");
  llvm::SmallVector<Value> items;
  llvm::StringRef rest = call[0].asString();
  char lastVisible = 0;
  for (size_t at = 0; (at = rest.find_first_of(separators)) != llvm::StringRef::npos;
       rest = rest.substr(at + 1)) {
    if (at > 0 || rest[at] == lastVisible)
      items.push_back(Value::string(rest.take_front(at)));
    if (!llvm::isSpace(rest[at]))
      lastVisible = rest[at];
  }
  if (!rest.empty())
    items.push_back(Value::string(rest));
  return call.evaluator.makeList(items, call.expr);
}

/// Without an `@`, a user's name is all user and a slot's name all host.
template <bool IsSlot>
Value splitAtSign(const BuiltinCall& call) {
  if (!call[0].isString())
    return errorFor(call[0]);
  auto [first, second] = call[0].asString().split('@');
  if (IsSlot && !call[0].asString().contains('@'))
    std::swap(first, second);
  return call.evaluator.makeList({Value::string(first), Value::string(second)}, call.expr);
}

} // namespace

llvm::ArrayRef<Builtin> stringBuiltins() {
  static constexpr Builtin Table[] = {
      {"strcat", 0, Builtin::Many, Arguments::Plain, concatenated},
      {"join", 0, Builtin::Many, Arguments::Plain, joined},
      {"substr", 2, 3, Arguments::Plain, substring},
      {"toUpper", 1, 1, Arguments::Plain, recased<true>},
      {"toLower", 1, 1, Arguments::Plain, recased<false>},
      {"strcmp", 2, 2, Arguments::Plain, ordered<false>},
      {"stricmp", 2, 2, Arguments::Plain, ordered<true>},
      {"split", 1, 2, Arguments::Plain, splitAtSeparators},
      {"splitUserName", 1, 1, Arguments::Plain, splitAtSign<false>},
      {"splitSlotName", 1, 1, Arguments::Plain, splitAtSign<true>},
  };
  return Table;
}

} // namespace rsl
