// Functions whose results are in a daemon's configuration or state, which no saved ad holds.
#include "ir/expr/builtins/builtin.h"

namespace rsl {
namespace {

Value askDaemon(const BuiltinCall& call) {
  return call.evaluator.fail({Code::BadValue, &call.expr,
                              fmt::format("only an HTCondor daemon can evaluate {}()", call.expr.name),
                              "write its result instead"});
}

} // namespace

bool needsDaemon(const Builtin* builtin) { return builtin && builtin->function == askDaemon; }

llvm::ArrayRef<Builtin> siteBuiltins() {
  static constexpr Builtin Table[] = {
      {"userHome", 1, 2, Arguments::Any, askDaemon},
      {"userMap", 2, 4, Arguments::Any, askDaemon},
      {"SlotEval", 2, 2, Arguments::Any, askDaemon},
      {"ResourcesInUseByUser", 1, 1, Arguments::Any, askDaemon},
      {"ResourcesInUseByUsersGroup", 1, 1, Arguments::Any, askDaemon},
  };
  return Table;
}

} // namespace rsl
