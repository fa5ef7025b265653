#include "ir/expr/value.h"

#include <llvm/ADT/Hashing.h>

#include <cmath>

namespace rsl {

Value Value::number(double value) {
  const double whole = std::round(value);
  if (std::abs(whole) < 9e18 && std::abs(value - whole) <= 1e-14 * std::abs(value))
    return integer(static_cast<int64_t>(whole));
  return real(value);
}

bool Value::isSameAs(Value other) const {
  if (kind_ != other.kind_ || dimension_ != other.dimension_ || extra_ != other.extra_)
    return false;
  if (isString())
    return asString() == other.asString();
  return isExceptional() || integer_ == other.integer_;
}

size_t Value::hash() const {
  if (isString())
    return llvm::hash_value(asString());
  return llvm::hash_combine(kind_, isExceptional() ? 0 : integer_);
}

std::string describe(Value value) {
  using enum Value::Kind;
  switch (value.kind()) {
  case Undefined: return "undefined";
  case Error: return "an error";
  case Boolean: return "a boolean";
  case Integer:
  case Real: return describe(value.dimension());
  case String: return "a string";
  case AbsTime: return "an absolute time";
  case RelTime: return "a relative time";
  case List:
  case LazyList:
  case Family: return "a list";
  case Ad: return "a record";
  case Command: return "a shell command";
  case Handle: return "a declaration";
  case Code:
  case Late: break;
  }
  return value.dimension().isUnknown() ? "a value that is not known yet" : describe(value.dimension());
}

} // namespace rsl
