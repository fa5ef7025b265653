#include "ir/expr/builtins/builtin.h"

namespace rsl {
namespace {

Value sizeOf(const BuiltinCall& call) {
  const Value value = call[0];
  if (value.isString())
    return Value::integer(static_cast<int64_t>(value.asString().size()));
  if (value.isAd())
    return Value::integer(static_cast<int64_t>(value.asAd().size()));
  if (value.isList())
    return Value::integer(static_cast<int64_t>(call.evaluator.elements(value).size()));
  return value.isUndefined() ? value : Value::error();
}

} // namespace

llvm::ArrayRef<Builtin> listBuiltins() {
  static constexpr Builtin Table[] = {
      {"size", 1, 1, Arguments::Containers, sizeOf},
  };
  return Table;
}

} // namespace rsl
