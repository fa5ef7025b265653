// Comparing versions, in which runs of digits count as numbers.
#include "ir/expr/builtins/arguments.h"
#include "ir/expr/operators.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

/// The order of `strverscmp`. Its size shows through `versioncmp()`, so that is HTCondor's too.
int64_t versionOrder(llvm::StringRef left, llvm::StringRef right) {
  const size_t shared = std::ranges::mismatch(left, right).in1 - left.begin();
  auto characterOf = [&](llvm::StringRef text) {
    return shared < text.size() ? static_cast<signed char>(text[shared]) : 0;
  };
  const int64_t byCharacter = characterOf(left) - characterOf(right);

  // The runs of digits in which the two first differ.
  const size_t start = left.take_front(shared).rtrim("0123456789").size();
  const llvm::StringRef a = left.drop_front(start).take_while(llvm::isDigit);
  const llvm::StringRef b = right.drop_front(start).take_while(llvm::isDigit);
  if (byCharacter == 0 || a.empty() || b.empty())
    return byCharacter;
  auto leadingZeros = [](llvm::StringRef digits) {
    return static_cast<int64_t>(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  };
  if (leadingZeros(a) != leadingZeros(b))
    return leadingZeros(b) - leadingZeros(a);
  return leadingZeros(a) > 0 || a.size() == b.size() ? byCharacter : std::ssize(a) - std::ssize(b);
}

Value versionDifference(const BuiltinCall& call, Value left, Value right) {
  const Value texts[] = {toString(call, left), toString(call, right)};
  if (!allStrings(texts))
    return errorFor(texts[0]);
  return Value::integer(versionOrder(texts[0].asString(), texts[1].asString()));
}

Value compareVersions(const BuiltinCall& call) {
  const std::optional<Value> undefined = undefinedAmong(call.arguments);
  return undefined ? *undefined : versionDifference(call, call[0], call[1]);
}

/// Alone among the functions, these fail unless their names are spelt in HTCondor's case.
template <Op Comparison>
Value versionsAre(const BuiltinCall& call) {
  const Value difference = compareVersions(call);
  if (difference.isInteger() && call.expr.name.text() != call.expr.builtin->name)
    return Value::error();
  return applyBinary(Comparison, difference, Value::integer(0));
}

Value versionInRange(const BuiltinCall& call) {
  if (const std::optional<Value> undefined = undefinedAmong(call.arguments.drop_front()))
    return *undefined;
  const Value orders[] = {versionDifference(call, call[1], call[0]),
                          versionDifference(call, call[0], call[2])};
  return exceptionAmong(orders).value_or(
      Value::boolean(orders[0].asInteger() <= 0 && orders[1].asInteger() <= 0));
}

} // namespace

llvm::ArrayRef<Builtin> versionBuiltins() {
  static constexpr Builtin Table[] = {
      {"versioncmp", 2, 2, Arguments::Plain, compareVersions},
      {"versionLT", 2, 2, Arguments::Plain, versionsAre<Op::Less>},
      {"versionLE", 2, 2, Arguments::Plain, versionsAre<Op::LessEqual>},
      {"versionEQ", 2, 2, Arguments::Plain, versionsAre<Op::Equal>},
      {"versionGE", 2, 2, Arguments::Plain, versionsAre<Op::GreaterEqual>},
      {"versionGT", 2, 2, Arguments::Plain, versionsAre<Op::Greater>},
      {"version_in_range", 3, 3, Arguments::Plain, versionInRange},
  };
  return Table;
}

} // namespace rsl
