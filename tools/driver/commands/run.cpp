#include "backends/workflow_backend.h"
#include "tools/driver/commands/commands.h"
#include "tools/driver/pipeline.h"
#include "tools/runner/local_run.h"

#include <llvm/Support/Threading.h>

namespace rsl {
namespace {

ExitStatus runRun(Session& session) {
  const CommandLine& commandLine = session.commandLine();
  const unsigned jobs =
      commandLine.integer("-j", 1, 100000).value_or(llvm::hardware_concurrency().compute_thread_count());
  const std::optional<llvm::StringRef> stored = commandLine.value("--plan");
  const auto compiled = stored ? CompiledTarget::withStoredPlan(session, *stored, commandLine.operands())
                               : CompiledTarget::planned(session, commandLine.operands());

  LocalRun run(".rslc/" + safeName(compiled->target().name), session.diagnostics());
  if (!run.lock())
    return ExitStatus::Failed;
  compiled->pipeline().emit("make", run.folder());
  session.flushDiagnostics();
  const std::optional<RunTally> tally = run.execute(jobs);
  session.endPhase("run");
  if (!tally)
    return ExitStatus::Failed;
  print(session.out(), "{}: {}.\n", printable(compiled->target().name), tally->describe());
  return tally->succeeded ? ExitStatus::Done : ExitStatus::Failed;
}

} // namespace

Command runCommand() {
  return {"run", "FILE...", "Plan a workflow and run it; run again, it does what is left",
          planningFlags({{"--on", "local", "The engine: GNU Make on this machine"},
                         {"-j", "N", "Run at most N tasks at once; by default one for each core", "--jobs"},
                         {"--plan", "PLAN", "Take this saved plan instead of planning"}}),
          runRun};
}

} // namespace rsl
