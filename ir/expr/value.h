#pragma once

#include "ir/support/units.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cassert>
#include <cstdint>

namespace rsl {

class Ad;
struct Expr;
struct Scope;
struct ShellCommand;

/// A ClassAd list literal. Its elements are evaluated only when they are read.
struct LazyList {
  const Expr* list;
  const Scope* scope;
};

/// Sixteen bytes that are copied freely. Whatever a value points to lives in an arena.
///
/// A number may carry a dimension, but only while the front end runs: the IR holds plain numbers.
class Value {
public:
  enum class Kind : uint8_t {
    Undefined,
    Error,
    Boolean,
    Integer,
    Real,
    String,
    AbsTime,
    RelTime,
    List,
    LazyList,
    Ad,
    /// An attribute of an ad that is not evaluated yet. No expression has this as its result.
    Code,
    /// What partial evaluation leaves of an expression that reads something not yet known.
    Late,
    /// The result of `sh"..."`.
    Command,
    /// A declaration, such as a task, that only the evaluator's host understands.
    Handle,
    /// A list of declarations that is subscripted by their indexes, not by position.
    Family,
  };

  Value() = default;

  static Value undefined() { return {}; }
  static Value error() { return Value(Kind::Error); }
  /// An error that has had its diagnostic, so that nothing computed from it gets another.
  static Value poison() { return {Kind::Error, nullptr, 1}; }
  static Value boolean(bool value) { return fromInteger(Kind::Boolean, value ? 1 : 0); }
  static Value integer(int64_t value) { return fromInteger(Kind::Integer, value); }
  static Value real(double value) { return fromReal(Kind::Real, value); }
  static Value quantity(double amount, Dimension dimension) { return real(amount).withDimension(dimension); }
  /// An integer if `value` is whole but for rounding, and else a real.
  static Value number(double value);
  static Value string(llvm::StringRef text) { return {Kind::String, text.data(), text.size()}; }
  static Value relTime(double seconds) { return fromReal(Kind::RelTime, seconds); }
  static Value absTime(int64_t seconds, int32_t zoneOffset) {
    Value value = fromInteger(Kind::AbsTime, seconds);
    value.extra_ = static_cast<uint32_t>(zoneOffset);
    return value;
  }
  static Value list(llvm::ArrayRef<Value> items) { return {Kind::List, items.data(), items.size()}; }
  static Value family(llvm::ArrayRef<Value> items) { return {Kind::Family, items.data(), items.size()}; }
  static Value lazyList(const LazyList* list) { return {Kind::LazyList, list, 0}; }
  static Value ad(const Ad* ad) { return {Kind::Ad, ad, 0}; }
  static Value code(const Expr* expr) { return {Kind::Code, expr, 0}; }
  static Value command(const ShellCommand* command) { return {Kind::Command, command, 0}; }
  /// `role` is the host's to choose; it comes back when a member of the value is selected.
  static Value late(const Expr* residual, Dimension dimension = Dimension::unknown(), uint32_t role = 0) {
    return Value(Kind::Late, residual, role).withDimension(dimension);
  }
  /// A `part` other than 0 is one of several that the object has, such as a machine of a node.
  static Value handle(void* object, uint32_t part = 0) { return {Kind::Handle, object, part}; }

  Kind kind() const { return kind_; }
  bool isUndefined() const { return kind_ == Kind::Undefined; }
  bool isError() const { return kind_ == Kind::Error; }
  bool isPoison() const { return isError() && extra_ != 0; }
  /// Undefined or an error.
  bool isExceptional() const { return kind_ <= Kind::Error; }
  bool isBoolean() const { return kind_ == Kind::Boolean; }
  bool isInteger() const { return kind_ == Kind::Integer; }
  bool isReal() const { return kind_ == Kind::Real; }
  bool isNumber() const { return isInteger() || isReal(); }
  bool isString() const { return kind_ == Kind::String; }
  bool isEagerList() const { return kind_ == Kind::List || kind_ == Kind::Family; }
  bool isList() const { return isEagerList() || kind_ == Kind::LazyList; }
  bool isAd() const { return kind_ == Kind::Ad; }
  bool isCode() const { return kind_ == Kind::Code; }
  bool isLate() const { return kind_ == Kind::Late; }
  bool isCommand() const { return kind_ == Kind::Command; }
  bool isHandle() const { return kind_ == Kind::Handle; }

  bool asBoolean() const { return integer_ != 0; }
  /// Of an integer, a boolean or an absolute time.
  int64_t asInteger() const { return integer_; }
  /// Of a number, a boolean or a time.
  double asReal() const { return isReal() || kind_ == Kind::RelTime ? real_ : static_cast<double>(integer_); }
  int32_t zoneOffset() const { return static_cast<int32_t>(extra_); }
  llvm::StringRef asString() const { return {as<char>(isString()), extra_}; }
  /// Of an eager list. `Evaluator::elements` takes lazy ones too.
  llvm::ArrayRef<Value> asList() const { return {as<Value>(isEagerList()), extra_}; }
  const LazyList& asLazyList() const { return *as<LazyList>(kind_ == Kind::LazyList); }
  const Ad& asAd() const { return *as<Ad>(isAd()); }
  const Expr* asExpr() const { return as<Expr>(isCode() || isLate()); }
  const ShellCommand& asCommand() const { return *as<ShellCommand>(isCommand()); }
  template <typename T>
  T& asHandle() const {
    return *const_cast<T*>(as<T>(isHandle()));
  }
  uint32_t role() const { return extra_; }
  uint32_t part() const { return extra_; }
  /// Whether two handles are the same, or one is a part of the other.
  bool overlaps(Value other) const {
    return pointer_ == other.pointer_ && (extra_ == other.extra_ || extra_ == 0 || other.extra_ == 0);
  }

  Dimension dimension() const { return dimension_; }
  bool isQuantity() const { return isReal() && !dimension_.isPlain(); }
  Value withDimension(Dimension dimension) const {
    Value value = *this;
    value.dimension_ = dimension;
    return value;
  }

  /// The innermost expression that gave this undefined or error value, if known.
  const Expr* origin() const { return as<Expr>(isExceptional()); }
  Value withOrigin(const Expr* origin) const { return {kind_, origin, extra_}; }

  /// Whether the two have the same bits, or for strings the same text.
  bool isSameAs(Value other) const;
  size_t hash() const;

private:
  explicit Value(Kind kind) : kind_(kind) {}
  Value(Kind kind, const void* pointer, size_t extra)
      : kind_(kind), extra_(static_cast<uint32_t>(extra)), pointer_(pointer) {}

  static Value fromInteger(Kind kind, int64_t integer) {
    Value value(kind);
    value.integer_ = integer;
    return value;
  }
  static Value fromReal(Kind kind, double real) {
    Value value(kind);
    value.real_ = real;
    return value;
  }
  template <typename T>
  const T* as([[maybe_unused]] bool kindFits) const {
    assert(kindFits);
    return static_cast<const T*>(pointer_);
  }

  Kind kind_ = Kind::Undefined;
  Dimension dimension_;
  uint32_t extra_ = 0;
  union {
    const void* pointer_ = nullptr;
    int64_t integer_;
    double real_;
  };
};
static_assert(sizeof(Value) == 16);

/// What a value means as a condition: numbers count, and anything else is an error.
enum class Truth : uint8_t { False, True, Undefined, Error };

inline Truth truthOf(Value value) {
  if (value.isBoolean() || value.isInteger())
    return value.asInteger() != 0 ? Truth::True : Truth::False;
  if (value.isReal())
    return value.asReal() != 0 ? Truth::True : Truth::False;
  return value.isUndefined() ? Truth::Undefined : Truth::Error;
}

/// "a string", "a list", "a time": for messages.
std::string describe(Value value);

} // namespace rsl
