#include "ir/expr/builtins/builtin.h"

namespace rsl {

std::vector<const Builtin*> allBuiltins(Dialect dialect) {
  std::vector<const Builtin*> all;
  for (const llvm::ArrayRef<Builtin> table :
       {controlBuiltins(), jobBuiltins(), listBuiltins(), numberBuiltins(), regexpBuiltins(), siteBuiltins(),
        stringBuiltins(), stringListBuiltins(), timeBuiltins(), typeBuiltins(), versionBuiltins()})
    llvm::append_range(all, llvm::make_pointer_range(table));
  if (dialect == Dialect::Rsl)
    llvm::append_range(all, llvm::make_pointer_range(rslBuiltins()));
  return all;
}

const Builtin* findBuiltin(Symbol name, Dialect dialect) {
  auto indexOf = [](Dialect which) {
    llvm::DenseMap<Symbol, const Builtin*> index;
    for (const Builtin* builtin : allBuiltins(which))
      index[Symbol(builtin->name).folded()] = builtin;
    return index;
  };
  static const auto classAd = indexOf(Dialect::ClassAd);
  static const auto rsl = indexOf(Dialect::Rsl);
  return (dialect == Dialect::Rsl ? rsl : classAd).lookup(name.folded());
}

} // namespace rsl
