// Rounding, powers and random numbers.
#include "ir/expr/builtins/arguments.h"
#include "ir/expr/operators.h"

#include <cmath>

namespace rsl {
namespace {

Value roundedBy(Value value, double (*round)(double)) {
  if (value.isInteger())
    return value;
  const Value real = toReal(value);
  return real.isReal() ? Value::integer(truncated<int64_t>(round(real.asReal()))) : errorFor(real);
}

Value floorOf(const BuiltinCall& call) {
  return roundedBy(numericArgument(call, 0), [](double x) { return std::floor(x); });
}
Value ceilingOf(const BuiltinCall& call) {
  return roundedBy(numericArgument(call, 0), [](double x) { return std::ceil(x); });
}
Value nearestOf(const BuiltinCall& call) {
  return roundedBy(numericArgument(call, 0), [](double x) { return std::rint(x); });
}

Value power(const BuiltinCall& call) {
  const Value base = toReal(numericArgument(call, 0));
  const Value exponent = toReal(numericArgument(call, 1));
  if (!base.isReal() || !exponent.isReal())
    return errorFor(base.isReal() ? exponent : base);
  const double result = std::pow(base.asReal(), exponent.asReal());
  if (!call[0].isInteger() || !call[1].isInteger() || exponent.asReal() < 0)
    return Value::real(result);
  // HTCondor rounds like this, so that `pow(-2, 3)` is -7.
  const double nudged = result + 0.5;
  return Value::integer(truncated<int64_t>(nudged));
}

/// `value`, a number or what converts to one, rounded up to a multiple of `step`.
Value nextMultiple(Value value, Value step) {
  constexpr double NoStep = 1e-8;
  const Value size = toReal(step);
  if (!size.isReal())
    return errorFor(size);
  if (std::abs(size.asReal()) <= NoStep)
    return value;
  if (!value.isInteger() || !step.isInteger())
    return Value::real(std::ceil(toReal(value).asReal() / size.asReal()) * size.asReal());
  const Value padded = applyBinary(Op::Subtract, applyBinary(Op::Add, value, step), Value::integer(1));
  return applyBinary(Op::Multiply, applyBinary(Op::Divide, padded, step), step);
}

Value quantized(const BuiltinCall& call) {
  const Value amount = toReal(numericArgument(call, 0));
  if (!amount.isReal())
    return errorFor(amount);
  if (!isListArgument(call, call[1]))
    return nextMultiple(call[0], call[1]);
  // The first size that is enough, or else a multiple of the last.
  Value last = Value::real(0);
  for (const Value item : itemsOf(call, call[1])) {
    const Value size = toReal(item);
    if (!size.isReal())
      return errorFor(size);
    if (size.asReal() >= amount.asReal())
      return item;
    last = item;
  }
  return nextMultiple(call[0], last);
}

Value randomBelow(const BuiltinCall& call) {
  Evaluator& evaluator = call.evaluator;
  const Value limit = call.size() == 0 ? Value::real(1) : evaluator.eval(call.expr.operand(0), call.scope);
  if (limit.isLate())
    return evaluator.defer(call.expr, limit, limit.dimension());
  if (!limit.isNumber())
    return errorFor(limit);
  if (limit.asReal() <= 0)
    return evaluator.host() ? Value::error() : evaluator.abandon();
  const uint64_t bits = evaluator.draw() >> 11;
  if (limit.isInteger())
    return countValue(bits % limit.asInteger());
  return Value::quantity(std::ldexp(static_cast<double>(bits), -53) * limit.asReal(), limit.dimension());
}

} // namespace

llvm::ArrayRef<Builtin> numberBuiltins() {
  static constexpr Builtin Table[] = {
      {"floor", 1, 1, Arguments::Plain, floorOf},
      {"ceiling", 1, 1, Arguments::Plain, ceilingOf},
      {"ceil", 1, 1, Arguments::Plain, ceilingOf},
      {"round", 1, 1, Arguments::Plain, nearestOf},
      {"pow", 2, 2, Arguments::Plain, power},
      {"quantize", 2, 2, Arguments::Aggregated, quantized},
      {"random", 0, 1, Arguments::Unevaluated, randomBelow},
  };
  return Table;
}

} // namespace rsl
