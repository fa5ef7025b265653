#include "ir/expr/operators.h"

#include <cmath>

namespace rsl {
namespace {

template <typename T>
Value compareWith(Op op, T left, T right) {
  switch (op) {
  case Op::Less: return Value::boolean(left < right);
  case Op::LessEqual: return Value::boolean(left <= right);
  case Op::Greater: return Value::boolean(left > right);
  case Op::GreaterEqual: return Value::boolean(left >= right);
  case Op::Equal: return Value::boolean(left == right);
  default: return Value::boolean(left != right);
  }
}

Value compare(Op op, Value left, Value right) {
  if (countsAsNumber(left) && countsAsNumber(right))
    return left.isReal() || right.isReal() ? compareWith(op, left.asReal(), right.asReal())
                                           : compareWith(op, left.asInteger(), right.asInteger());
  if (left.isString() && right.isString())
    return compareWith(op, left.asString().compare_insensitive(right.asString()), 0);
  if (left.kind() == right.kind() &&
      (left.kind() == Value::Kind::AbsTime || left.kind() == Value::Kind::RelTime))
    return compareWith(op, left.asReal(), right.asReal());
  if (left.isHandle() && right.isHandle() && (op == Op::Equal || op == Op::NotEqual))
    return compareWith(op, left.overlaps(right), true);
  return Value::error();
}

Value identical(Op op, Value left, Value right) {
  if (left.isPoison() || right.isPoison())
    return Value::poison();
  if (left.kind() != right.kind())
    return Value::boolean(op == Op::Isnt);
  if (left.isList() || left.isAd())
    return Value::error();
  if (left.isHandle())
    return Value::boolean(left.overlaps(right) == (op == Op::Is));
  const bool isReal = left.isReal() || left.kind() == Value::Kind::RelTime;
  const bool same = isReal ? left.asReal() == right.asReal() : left.isSameAs(right);
  return Value::boolean(same == (op == Op::Is));
}

// Overflow wraps, as it does in HTCondor.
Value integerArithmetic(Op op, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  auto wrapped = [](uint64_t bits) { return Value::integer(static_cast<int64_t>(bits)); };
  switch (op) {
  case Op::Add: return wrapped(a + b);
  case Op::Subtract: return wrapped(a - b);
  case Op::Multiply: return wrapped(a * b);
  default: break;
  }
  if (right == 0)
    return Value::error();
  if (right == -1 && op == Op::Divide && left == INT64_MIN)
    return Value::integer(INT64_MAX);
  if (right == -1)
    return wrapped(op == Op::Divide ? 0 - a : 0);
  return Value::integer(op == Op::Divide ? left / right : left % right);
}

Value realArithmetic(Op op, double left, double right) {
  double result = 0;
  switch (op) {
  case Op::Add: result = left + right; break;
  case Op::Subtract: result = left - right; break;
  case Op::Multiply: result = left * right; break;
  case Op::Divide: result = left / right; break;
  default: return Value::error();
  }
  return result == HUGE_VAL ? Value::error() : Value::real(result);
}

Value timeArithmetic(Op op, Value left, Value right) {
  using enum Value::Kind;
  if ((op == Op::Add && right.kind() == AbsTime) || (op == Op::Multiply && left.isNumber()))
    std::swap(left, right);
  const bool isSum = op == Op::Add || op == Op::Subtract;
  const double a = left.asReal();
  const double b = right.asReal();
  if (isSum && left.kind() == AbsTime && right.kind() == RelTime)
    return Value::absTime(integerArithmetic(op, left.asInteger(), truncated<int32_t>(b)).asInteger(),
                          left.zoneOffset());
  if (left.kind() == right.kind() &&
      ((isSum && left.kind() == RelTime) || (op == Op::Subtract && left.kind() == AbsTime)))
    return Value::relTime(op == Op::Add ? a + b : a - b);
  if ((op == Op::Multiply || op == Op::Divide) && left.kind() == RelTime && right.isNumber())
    return Value::relTime(op == Op::Multiply ? a * b : a / b);
  return Value::error();
}

Value arithmetic(Op op, Value left, Value right) {
  if (!countsAsNumber(left) || !countsAsNumber(right))
    return timeArithmetic(op, left, right);
  return left.isReal() || right.isReal() ? realArithmetic(op, left.asReal(), right.asReal())
                                         : integerArithmetic(op, left.asInteger(), right.asInteger());
}

Value bitwise(Op op, Value left, Value right) {
  if (!left.isInteger() || !right.isInteger())
    return Value::error();
  const int64_t a = left.asInteger();
  const int64_t b = right.asInteger();
  switch (op) {
  case Op::BitAnd: return Value::integer(a & b);
  case Op::BitXor: return Value::integer(a ^ b);
  case Op::BitOr: return Value::integer(a | b);
  case Op::ShiftLeft: return Value::integer(a << (b & 63));
  case Op::ShiftRight: return Value::integer(a >> (a < 0 ? std::clamp<int64_t>(b, 0, 63) : b & 63));
  default: break;
  }
  // HTCondor clears the sign with a shift by one, and then shifts by the rest.
  const auto bits = static_cast<uint64_t>(a);
  return Value::integer(static_cast<int64_t>(a < 0 ? bits >> 1 >> ((b & 63) + 63) % 64 : bits >> (b & 63)));
}

} // namespace

Value applyUnary(Op op, Value operand) {
  if (operand.isExceptional())
    return operand;
  if (op == Op::Not) {
    const Truth truth = truthOf(operand);
    return truth == Truth::Error ? Value::error() : Value::boolean(truth == Truth::False);
  }
  if (op == Op::Complement)
    return operand.isInteger() ? Value::integer(~operand.asInteger()) : Value::error();
  if (operand.kind() == Value::Kind::RelTime)
    return op == Op::Plus ? operand : Value::relTime(-operand.asReal());
  if (!operand.isNumber())
    return Value::error();
  if (op == Op::Plus)
    return operand;
  return operand.isReal() ? Value::quantity(-operand.asReal(), operand.dimension())
                          : integerArithmetic(Op::Subtract, 0, operand.asInteger());
}

Value applyBinary(Op op, Value left, Value right) {
  if (op == Op::Is || op == Op::Isnt)
    return identical(op, left, right);
  if (left.isError() || right.isError())
    return left.isError() ? left : right;
  if (left.isUndefined() || right.isUndefined())
    return left.isUndefined() ? left : right;
  if (isComparison(op))
    return compare(op, left, right);
  return op <= Op::Subtract ? arithmetic(op, left, right) : bitwise(op, left, right);
}

[[gnu::flatten]] void applyBinary(Op op, llvm::ArrayRef<Value> left, llvm::ArrayRef<Value> right,
                                  llvm::MutableArrayRef<Value> results) {
  const size_t leftStep = left.size() > 1 ? 1 : 0;
  const size_t rightStep = right.size() > 1 ? 1 : 0;
  const bool isArithmetic = op <= Op::Subtract;
  for (size_t at = 0; at < results.size(); ++at) {
    const Value& a = left[at * leftStep];
    const Value& b = right[at * rightStep];
    if (isArithmetic && a.isNumber() && b.isNumber())
      results[at] = arithmetic(op, a, b);
    else if (a.isCode() || b.isCode())
      results[at] = a.isCode() ? a : b;
    else
      results[at] = applyBinary(op, a, b);
  }
}

Value applyLogical(Op op, Value left, Value right) {
  const Truth settles = op == Op::And ? Truth::False : Truth::True;
  const Truth truth = truthOf(right);
  if (truth == Truth::Error)
    return right.isError() ? right : Value::error();
  if (truth == settles)
    return Value::boolean(truth == Truth::True);
  if (left.isUndefined() || right.isUndefined())
    return left.isUndefined() ? left : right;
  return Value::boolean(truth == Truth::True);
}

Op mirrored(Op comparison) {
  switch (comparison) {
  case Op::Less: return Op::Greater;
  case Op::LessEqual: return Op::GreaterEqual;
  case Op::Greater: return Op::Less;
  case Op::GreaterEqual: return Op::LessEqual;
  default: return comparison;
  }
}

int precedenceOf(Op op) {
  switch (op) {
  case Op::Conditional:
  case Op::LooseElvis: return 0;
  case Op::Or: return 1;
  case Op::And: return 2;
  case Op::BitOr: return 3;
  case Op::BitXor: return 4;
  case Op::BitAnd: return 5;
  case Op::Equal:
  case Op::NotEqual:
  case Op::Is:
  case Op::Isnt: return 6;
  case Op::Less:
  case Op::LessEqual:
  case Op::Greater:
  case Op::GreaterEqual: return 7;
  case Op::Range: return 8;
  case Op::ShiftLeft:
  case Op::ShiftRight:
  case Op::ShiftRightUnsigned: return 9;
  case Op::Add:
  case Op::Subtract: return 10;
  case Op::Multiply:
  case Op::Divide:
  case Op::Remainder:
  case Op::Scale: return 11;
  case Op::Elvis: return 13;
  default: return isUnary(op) ? 12 : 14;
  }
}

llvm::StringRef spellingOf(Op op) {
  static constexpr llvm::StringRef Spellings[] = {"+",   "-",   "!",   "~", "*",  "/",  "%",  "+",  "-",
                                                  "<<",  ">>",  ">>>", "<", "<=", ">",  ">=", "==", "!=",
                                                  "=?=", "=!=", "&",   "^", "|",  "&&", "||", "?:", "? :"};
  static_assert(std::size(Spellings) == static_cast<size_t>(Op::Conditional) - static_cast<size_t>(Op::Plus));
  return op == Op::Range ? ".." : Spellings[static_cast<size_t>(op) - static_cast<size_t>(Op::Plus)];
}

} // namespace rsl
