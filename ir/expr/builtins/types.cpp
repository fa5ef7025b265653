// Tests of a value's type, and conversions.
#include "ir/expr/builtins/arguments.h"

namespace rsl {
namespace {

template <Value::Kind Wanted>
Value hasKind(const BuiltinCall& call) {
  return Value::boolean(call[0].kind() == Wanted);
}

Value toBoolean(const BuiltinCall& call) {
  const Value value = call[0];
  if (value.isString()) {
    const bool isTrue = value.asString().equals_insensitive("true");
    return isTrue || value.asString().equals_insensitive("false") ? Value::boolean(isTrue)
                                                                  : Value::undefined();
  }
  if (value.kind() == Value::Kind::AbsTime)
    return Value::error();
  const Value number = toReal(value);
  return number.isReal() ? Value::boolean(number.asReal() != 0) : number;
}

} // namespace

llvm::ArrayRef<Builtin> typeBuiltins() {
  using Kind = Value::Kind;
  static constexpr Builtin Table[] = {
      {"isUndefined", 1, 1, Arguments::Any, hasKind<Kind::Undefined>},
      {"isError", 1, 1, Arguments::Any, hasKind<Kind::Error>},
      {"isString", 1, 1, Arguments::Any, hasKind<Kind::String>},
      {"isInteger", 1, 1, Arguments::Any, hasKind<Kind::Integer>},
      {"isReal", 1, 1, Arguments::Any, hasKind<Kind::Real>},
      {"isBoolean", 1, 1, Arguments::Any, hasKind<Kind::Boolean>},
      {"isClassAd", 1, 1, Arguments::Any, hasKind<Kind::Ad>},
      {"isAbstime", 1, 1, Arguments::Any, hasKind<Kind::AbsTime>},
      {"isReltime", 1, 1, Arguments::Any, hasKind<Kind::RelTime>},
      {"isList", 1, 1, Arguments::Any,
       [](const BuiltinCall& call) { return Value::boolean(call[0].isList()); }},
      {"int", 1, 1, Arguments::Plain,
       [](const BuiltinCall& call) { return toInteger(numericArgument(call, 0)); }},
      {"real", 1, 1, Arguments::Plain,
       [](const BuiltinCall& call) { return toReal(numericArgument(call, 0)); }},
      {"string", 1, 1, Arguments::Plain, [](const BuiltinCall& call) { return toString(call, call[0]); }},
      {"bool", 1, 1, Arguments::Plain, toBoolean},
  };
  return Table;
}

} // namespace rsl
