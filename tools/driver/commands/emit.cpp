#include "tools/driver/commands/commands.h"
#include "tools/driver/pipelines/pipeline.h"

namespace rsl {
namespace {

ExitStatus runEmit(Session& session) {
  const CommandLine& commandLine = session.commandLine();
  const llvm::StringRef to = commandLine.required("--to");
  const bool isOneFile = to == "dot" || to == "html" || to == "kubernetes";
  const llvm::StringRef path = isOneFile ? commandLine.value("-o").value_or("-") : commandLine.required("-o");
  if (!isOneFile && path == "-")
    throw UsageError{fmt::format("--to {} writes several files, so -o must name a folder", to)};

  const std::optional<llvm::StringRef> stored = commandLine.value("--plan");
  const auto compiled = stored ? CompiledTarget::withStoredPlan(session, *stored, commandLine.operands())
                               : CompiledTarget::planned(session, commandLine.operands());
  compiled->pipeline().emit(to, path);
  return ExitStatus::Done;
}

} // namespace

Command emitCommand() {
  return {"emit", "FILE... --to ENGINE -o PATH", "Plan, and write the files that an engine runs",
          planningFlags({{"--to", "htcondor|slurm|make|kubernetes|dot|html", "What to write"},
                         {"-o", "PATH", "A folder for an engine, or a file for dot and html", "--output"},
                         {"--pin", "", "Send each job to its planned host, not to any like it"},
                         {"--plan", "PLAN", "Take this saved plan instead of planning"}}),
          runEmit};
}

} // namespace rsl
