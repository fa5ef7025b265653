#include "tools/driver/commands/commands.h"
#include "tools/driver/pipelines/pipeline.h"

namespace rsl {
namespace {

ExitStatus runVerify(Session& session) {
  const llvm::ArrayRef<llvm::StringRef> operands = session.commandLine().operands();
  if (operands.size() < 2)
    throw UsageError{"verify needs a plan and the files that it is for: rslc verify PLAN FILE..."};
  const auto compiled = CompiledTarget::withStoredPlan(session, operands.front(), operands.drop_front());
  session.flushDiagnostics();
  print(session.out(), "The plan is valid: {}.\n", compiled->pipeline().summary());
  return ExitStatus::Done;
}

} // namespace

Command verifyCommand() {
  return {"verify", "PLAN FILE...", "Replay a saved plan against its inputs", planningFlags(), runVerify};
}

} // namespace rsl
