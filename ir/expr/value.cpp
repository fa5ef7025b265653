#include "ir/expr/value.h"

#include <llvm/ADT/bit.h>
#include <llvm/Support/xxhash.h>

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
    return pointer_ == other.pointer_ || asString() == other.asString();
  return isExceptional() || integer_ == other.integer_;
}

size_t Value::hash() const {
  constexpr uint64_t Spread = 0x9E3779B97F4A7C15;
  if (isString())
    return llvm::xxh3_64bits(asString());
  const auto bits = static_cast<uint64_t>(isExceptional() ? 0 : integer_) + (isHandle() ? extra_ : 0);
  return llvm::rotl(((bits ^ (bits >> 32)) + static_cast<uint64_t>(kind_)) * Spread, 32);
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
