// How the built-in functions read their arguments.
#pragma once

#include "ir/expr/builtins/builtin.h"

namespace rsl {

/// The first undefined value among `values`, if there is one.
std::optional<Value> undefinedAmong(llvm::ArrayRef<Value> values);
/// The first error among `values`, else the first undefined value.
std::optional<Value> exceptionAmong(llvm::ArrayRef<Value> values);
inline bool allStrings(llvm::ArrayRef<Value> values) {
  return llvm::all_of(values, [](Value value) { return value.isString(); });
}
/// The error that stands for a value that a function cannot take. An error keeps its origin.
inline Value errorFor(Value value) { return value.isError() ? value : Value::error(); }
/// Likewise, where an undefined value gives an undefined result.
inline Value undefinedOrError(Value value) { return value.isExceptional() ? value : Value::error(); }

/// What `real()`, `int()` and `string()` give.
Value toReal(Value value);
Value toInteger(Value value);
/// An argument that is to be converted so. HTCondor reads "2,5" as 2; in RSL text, that is a fault.
Value numericArgument(const BuiltinCall& call, size_t index);
Value toString(const BuiltinCall& call, Value value);

inline Value countValue(size_t count) { return Value::integer(static_cast<int64_t>(count)); }
inline Value newString(const BuiltinCall& call, llvm::StringRef text) {
  return call.evaluator.makeString(text, call.expr);
}
/// A string argument that may have been left out.
inline llvm::StringRef stringOr(const BuiltinCall& call, size_t index, llvm::StringRef absent) {
  return index < call.size() && call[index].isString() ? call[index].asString() : absent;
}

/// Whether a function can go through `value` as a list. In RSL, `[]` is an empty one.
inline bool isListArgument(const BuiltinCall& call, Value value) {
  return value.isList() || (call.evaluator.host() && value.isAd() && value.asAd().size() == 0);
}
/// The elements of such a value, each evaluated as it is reached.
inline auto itemsOf(const BuiltinCall& call, Value list) {
  return llvm::map_range(llvm::seq<size_t>(list.isList() ? lengthOf(list) : 0), [&call, list](size_t index) {
    return call.evaluator.element(list, index, call.scope);
  });
}

/// Goes through the items of a string list such as `"a, b"`: trimmed, and without the empty ones.
class StringItems {
public:
  StringItems(llvm::StringRef list, llvm::StringRef delimiters);

  std::optional<llvm::StringRef> next();

private:
  llvm::StringRef rest_;
  std::array<bool, 256> isDelimiter_{};
};

} // namespace rsl
