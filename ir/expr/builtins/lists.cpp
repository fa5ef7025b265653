// Sizes, aggregates and membership.
#include "ir/expr/builtins/arguments.h"
#include "ir/expr/operators.h"

#include <llvm/ADT/StringSwitch.h>

namespace rsl {
namespace {

Value sizeOf(const BuiltinCall& call) {
  const Value value = call[0];
  if (value.isString())
    return countValue(value.asString().size());
  if (value.isAd())
    return countValue(value.asAd().size());
  return value.isList() ? countValue(lengthOf(value)) : undefinedOrError(value);
}

/// Combines the numbers in a list from left to right, and skips what is undefined.
Value reduced(const BuiltinCall& call, Value whenEmpty, llvm::function_ref<Value(Value, Value)> combine) {
  if (!isListArgument(call, call[0]))
    return undefinedOrError(call[0]);
  std::optional<Value> result;
  for (const Value item : itemsOf(call, call[0])) {
    if (item.isUndefined())
      continue;
    if (!countsAsNumber(item))
      return errorFor(item);
    result = result ? combine(*result, item) : item;
  }
  return result.value_or(whenEmpty);
}

Value sumOf(const BuiltinCall& call) {
  return reduced(call, Value::integer(0),
                 [](Value sum, Value item) { return applyBinary(Op::Add, sum, item); });
}

Value averageOf(const BuiltinCall& call) {
  double count = 1;
  const Value sum = reduced(call, Value::undefined(), [&](Value total, Value item) {
    ++count;
    return applyBinary(Op::Add, total, item);
  });
  if (sum.isUndefined())
    return call[0].isUndefined() ? call[0] : Value::integer(0);
  return applyBinary(Op::Divide, sum, Value::real(count));
}

/// The winner takes the type in which it was compared, so `max({1, 2.0, 3})` is a real.
template <Op Beats>
Value extremeOf(const BuiltinCall& call) {
  return reduced(call, Value::undefined(), [](Value best, Value item) {
    const Value winner = applyBinary(Beats, item, best).asBoolean() ? item : best;
    return best.isReal() || item.isReal() ? Value::real(winner.asReal()) : Value::integer(winner.asInteger());
  });
}

template <Op Equality>
Value isMember(const BuiltinCall& call) {
  const Value wanted = call[0];
  constexpr bool IsStrict = Equality == Op::Equal;
  if (const std::optional<Value> undefined = undefinedAmong(call.arguments.drop_front(IsStrict ? 0 : 1)))
    return *undefined;
  if (!isListArgument(call, call[1]) || wanted.isList() || wanted.isAd() || (IsStrict && wanted.isError()))
    return errorFor(wanted);
  return Value::boolean(llvm::any_of(itemsOf(call, call[1]), [&](Value item) {
    return truthOf(applyBinary(Equality, item, wanted)) == Truth::True;
  }));
}

std::optional<Op> comparisonNamed(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Op>>(name)
      .Case("<", Op::Less)
      .Case("<=", Op::LessEqual)
      .Case(">", Op::Greater)
      .Case(">=", Op::GreaterEqual)
      .Case("==", Op::Equal)
      .Case("!=", Op::NotEqual)
      .Case("is", Op::Is)
      .Case("isnt", Op::Isnt)
      .Default(std::nullopt);
}

template <bool NeedsAll>
Value compareEach(const BuiltinCall& call) {
  if (!call[0].isString())
    return undefinedOrError(call[0]);
  const std::optional<Op> op = comparisonNamed(call[0].asString());
  if (!op)
    return Value::error();
  if (!isListArgument(call, call[1]))
    return undefinedOrError(call[1]);
  for (const Value item : itemsOf(call, call[1])) {
    const Value outcome = applyBinary(*op, item, call[2]);
    if (!outcome.isBoolean())
      return outcome.isUndefined() ? Value::boolean(false) : outcome;
    if (outcome.asBoolean() != NeedsAll)
      return outcome;
  }
  return Value::boolean(NeedsAll);
}

} // namespace

llvm::ArrayRef<Builtin> listBuiltins() {
  static constexpr Builtin Table[] = {
      {"size", 1, 1, Arguments::Containers, sizeOf},
      {"sum", 1, 1, Arguments::Aggregated, sumOf},
      {"avg", 1, 1, Arguments::Aggregated, averageOf},
      {"min", 1, 1, Arguments::Aggregated, extremeOf<Op::Less>},
      {"max", 1, 1, Arguments::Aggregated, extremeOf<Op::Greater>},
      {"member", 2, 2, Arguments::Compared, isMember<Op::Equal>},
      {"identicalMember", 2, 2, Arguments::Compared, isMember<Op::Is>},
      {"anyCompare", 3, 3, Arguments::Compared, compareEach<false>},
      {"allCompare", 3, 3, Arguments::Compared, compareEach<true>},
  };
  return Table;
}

} // namespace rsl
