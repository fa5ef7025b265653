#include "ir/expr/builtins/arguments.h"

#include "ir/expr/operators.h"
#include "ir/expr/printer.h"
#include "ir/expr/times.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rsl {

std::optional<Value> undefinedAmong(llvm::ArrayRef<Value> values) {
  const Value* found = std::ranges::find_if(values, &Value::isUndefined);
  return found == values.end() ? std::nullopt : std::optional(*found);
}

std::optional<Value> exceptionAmong(llvm::ArrayRef<Value> values) {
  const Value* found = std::ranges::find_if(values, &Value::isError);
  return found == values.end() ? undefinedAmong(values) : *found;
}

Value toReal(Value value) {
  if (value.isString()) {
    const std::string text = value.asString().str();
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    return end == text.c_str() ? Value::error() : Value::real(number);
  }
  if (value.kind() == Value::Kind::RelTime)
    return Value::real(truncated<int32_t>(value.asReal()));
  if (countsAsNumber(value) || value.kind() == Value::Kind::AbsTime)
    return Value::real(value.asReal());
  return undefinedOrError(value);
}

Value numericArgument(const BuiltinCall& call, size_t index) {
  if (!call[index].isString() || !enclosingBlock(call.scope))
    return call[index];
  const std::string text = call[index].asString().rtrim().str();
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const bool isWhole = end != text.c_str() && *end == '\0';
  // In much of the world, 1.200 is twelve hundred.
  const auto [thousands, rest] = llvm::StringRef(text).ltrim("- ").split('.');
  const bool mayBeGrouped =
      thousands.size() <= 3 && number * number >= 1 && rest.size() == 3 && llvm::all_of(rest, llvm::isDigit);
  const bool isDoubtful =
      isWhole && call.expr.name.folded().text() == "int" && (mayBeGrouped || !std::isfinite(number));
  if (Host* host = call.evaluator.host(); host && (!isWhole || isDoubtful))
    host->misread(call.expr, call[index]);
  if (isDoubtful)
    return call.evaluator.fail(
        {Code::BadValue, &call.expr.operand(index), fmt::format("\"{}\" is not a whole number", text),
         mayBeGrouped
             ? R"(if the point is between thousands, use replaceAll("[.]", text, ""); if not, int(real(text)))"
             : ""});
  if (isWhole || end == text.c_str())
    return call[index];
  return call.evaluator.fail(
      {Code::BadValue, &call.expr.operand(index),
       fmt::format("\"{}\" is not a number, and {}() would read only the {}", text, call.expr.name,
                   llvm::StringRef(text).take_front(end - text.c_str()).ltrim()),
       *end == ','
           ? R"(for a decimal comma use replaceAll(",", text, "."); between thousands, replace it by "")"
           : "take the rest off first, as with substr() or regexps()"});
}

Value toInteger(Value value) {
  const Value real = value.isInteger() ? value : toReal(value);
  return real.isReal() ? Value::integer(truncated<int64_t>(real.asReal())) : real;
}

Value toString(const BuiltinCall& call, Value value) {
  if (value.isString() || value.isExceptional())
    return value;
  switch (value.kind()) {
  case Value::Kind::AbsTime: return newString(call, absTimeText(value));
  case Value::Kind::RelTime: return newString(call, relTimeText(truncated<int32_t>(value.asReal())));
  case Value::Kind::Handle: return Value::string(call.evaluator.host()->nameOf(value));
  default: return newString(call, toText(value, PrintStyle::HTCondor));
  }
}

StringItems::StringItems(llvm::StringRef list, llvm::StringRef delimiters) : rest_(list) {
  for (const unsigned char delimiter : delimiters.bytes())
    isDelimiter_[delimiter] = true;
}

std::optional<llvm::StringRef> StringItems::next() {
  auto delimits = [&](char c) { return isDelimiter_[static_cast<unsigned char>(c)]; };
  const char* begin = std::ranges::find_if(rest_, [&](char c) { return !delimits(c) && !llvm::isSpace(c); });
  const char* end = std::find_if(begin, rest_.end(), delimits);
  rest_ = rest_.drop_front(end - rest_.begin());
  if (begin == end)
    return std::nullopt;
  while (llvm::isSpace(end[-1]))
    --end;
  return llvm::StringRef(begin, end - begin);
}

} // namespace rsl
