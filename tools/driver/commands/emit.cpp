#include "tools/driver/commands/commands.h"
#include "tools/driver/pipelines/pipeline.h"
#include "tools/runner/run_folder.h"

namespace rsl {
namespace {

ExitStatus runEmit(Session& session) {
  const CommandLine& commandLine = session.commandLine();
  const llvm::StringRef to = commandLine.required("--to");
  const bool isOneFile = to == "dot" || to == "html" || to == "kubernetes";
  const llvm::StringRef path = isOneFile ? commandLine.value("-o").value_or("-") : commandLine.required("-o");
  if (!isOneFile && path == "-")
    throw UsageError{fmt::format("--to {} writes several files, so -o must name a folder", to)};

  const auto compiled = CompiledTarget::plannedOrStored(session);
  // A run reads its scripts as it goes, and knows its tasks by number.
  if (path != "-" && RunFolder(path.str()).isInUse()) {
    session.diagnostics()
        .report(Code::CannotWrite, {}, "a run is using '{}'", path)
        .help("wait for it to end, stop it, or choose another folder with -o");
    return ExitStatus::Failed;
  }
  compiled->emit(to, path);
  compiled->reserve();
  return ExitStatus::Done;
}

} // namespace

Command emitCommand() {
  return {"emit", "FILE... --to ENGINE -o PATH", "Plan, and write the files that an engine runs",
          planningFlags({{"--to", "htcondor|slurm|make|kubernetes|dot|html", "What to write"},
                         {"-o", "PATH", "A folder for an engine, or a file for dot and html", "--output"},
                         PinFlag,
                         PlanFlag}),
          runEmit};
}

} // namespace rsl
