#include "backends/workflow_backend.h"
#include "tools/driver/commands/commands.h"
#include "tools/driver/pipelines/pipeline.h"
#include "tools/driver/task_choice.h"
#include "tools/runner/watch.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>

namespace rsl {
namespace {

struct RunEngine {
  llvm::StringRef name;
  /// Its name in `emit --to`.
  llvm::StringRef format;
  llvm::StringRef program;
};

const RunEngine& engineOf(const CommandLine& commandLine) {
  static constexpr RunEngine Engines[] = {
      {"local", "make", "make"}, {"htcondor", "htcondor", "condor_submit_dag"}, {"slurm", "slurm", "sbatch"}};
  return chooseByName("--on", commandLine.value("--on").value_or("local"), Engines);
}

/// With no tasks there is no DAG, and nothing for any engine to do.
llvm::StringRef formatFor(const RunEngine& engine, const Workflow& workflow) {
  return workflow.tasks.empty() ? "make" : engine.format;
}

const Workflow& workflowToRun(Session& session, CompiledTarget& compiled) {
  for (const Workflow& workflow : compiled.program().workflows)
    if (workflow.name == compiled.target().name)
      return workflow;
  session.diagnostics()
      .report(Code::NoTarget, compiled.target().origin, "'{}' is not a workflow, so it cannot be run",
              compiled.target().name)
      .help("'rslc plan' and 'rslc emit' take it");
  throw CommandFailed();
}

/// The files go to a folder of their own, so that nothing in the working directory changes.
ExitStatus dryRun(Session& session, CompiledTarget& compiled, const Workflow& workflow,
                  const TaskChoice& choice) {
  llvm::SmallString<128> scratch;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("rslc-dry-run", scratch)) {
    session.diagnostics().report(Code::CannotWrite, {}, "cannot make a temporary folder: {}",
                                 error.message());
    return ExitStatus::Failed;
  }
  const auto remove =
      llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(scratch); });
  compiled.emit(formatFor(engineOf(session.commandLine()), workflow), scratch);
  const RunFolder folder(RunFolder::pathFor(safeName(workflow.name)));
  const std::optional<std::string> reasons =
      folder.preview(scratch.str().str(), choice, session.diagnostics());
  if (!reasons)
    return ExitStatus::Failed;

  size_t due = 0;
  size_t upToDate = 0;
  for (const llvm::StringRef line : llvm::split(*reasons, '\n')) {
    const auto [number, reason] = line.split(' ');
    size_t task = 0;
    if (number.getAsInteger(10, task))
      continue;
    ++(reason.empty() ? upToDate : due);
    if (!reason.empty())
      print(session.out(), "{}: {}\n", printable(workflow.tasks[TaskId(task)].name), reason);
  }
  print(session.out(), "{}: {} to run, {} up to date.\n", printable(workflow.name), counted(due, "task"),
        upToDate);
  return ExitStatus::Done;
}

/// The arguments of the engine's `start`: how many jobs at once, and locally how many cores they share.
std::vector<std::string> limitsFor(const RunEngine& engine, const Workflow& workflow,
                                   std::optional<int64_t> jobs) {
  if (jobs)
    return {fmt::to_string(*jobs)};
  if (engine.name != "local")
    return {};
  const std::string cores = fmt::to_string(llvm::hardware_concurrency().compute_thread_count());
  const bool hasWideTasks =
      llvm::any_of(workflow.classes, [](const TaskClass& tasks) { return tasks.demand().cpus > 1; });
  return hasWideTasks ? std::vector{cores, cores} : std::vector{cores};
}

ExitStatus handOver(Session& session, RunFolder& folder, RunState& state,
                    llvm::ArrayRef<std::string> limits) {
  const bool isLocal = state.engine == "local";
  const bool detaches = session.commandLine().has("--detach");
  BackgroundScript engine = folder.start(limits, detaches || !isLocal);
  if (detaches) {
    if (!awaitHandOver(folder, state, engine, session.diagnostics()))
      return ExitStatus::Failed;
    print(session.out(), "{}: {} handed over; see 'rslc status'.\n", state.workflow,
          counted(state.unsettled(), "task"));
    return ExitStatus::Done;
  }
  if (!isLocal && session.err().is_displayed())
    session.err() << "The jobs go on if you leave; 'rslc cancel' stops them.\n";
  watchRun(folder, state, engine, session.err(), session.diagnostics());
  session.endPhase("run");
  print(session.out(), "{}: {}.\n", state.workflow, state.tally(/*hasEnded=*/true));
  return state.hasSucceeded() ? ExitStatus::Done : ExitStatus::Failed;
}

ExitStatus runRun(Session& session) {
  const CommandLine& commandLine = session.commandLine();
  Diagnostics& diagnostics = session.diagnostics();
  const std::optional<int64_t> jobs = commandLine.integer("-j", 1, 100000);
  const auto compiled = CompiledTarget::plannedOrStored(session);
  const Workflow& workflow = workflowToRun(session, *compiled);
  const TaskChoice choice = chooseTasks(workflow, commandLine.values("--only"), commandLine.has("--force"));
  if (commandLine.has("--dry-run"))
    return dryRun(session, *compiled, workflow, choice);

  const RunEngine& engine = engineOf(commandLine);
  if (!llvm::sys::findProgramByName(engine.program)) {
    diagnostics
        .report(Code::RunFailed, {}, "--on {} needs '{}', which is not on the PATH", engine.name,
                engine.program)
        .help(
            fmt::format("install it, or write the files with 'rslc emit --to {}' and start them where it is",
                        engine.format));
    return ExitStatus::Failed;
  }
  RunFolder folder(RunFolder::pathFor(safeName(workflow.name)));
  if (!folder.claim(diagnostics))
    return ExitStatus::Failed;
  compiled->emit(formatFor(engine, workflow), folder.path());
  compiled->reserve();
  session.flushDiagnostics();
  std::optional<RunState> state =
      folder.begin(engine.name, choice, diagnostics) ? RunState::open(folder, diagnostics) : std::nullopt;
  if (!state)
    return ExitStatus::Failed;
  if (state->unsettled() > 0)
    return handOver(session, folder, *state, limitsFor(engine, workflow, jobs));
  print(session.out(), "{}: {}.\n", state->workflow, state->tally(/*hasEnded=*/true));
  return ExitStatus::Done;
}

} // namespace

Command runCommand() {
  return {
      "run", "FILE...", "Plan a workflow and run it; run again, it does what is left",
      planningFlags(
          {{"--on", "local|htcondor|slurm", "The engine; local is GNU Make on this machine"},
           {"-j", "N", "At most N jobs at once; locally, by default as many as the cores hold", "--jobs"},
           {"--dry-run", "", "Say which tasks would run and why", "-n"},
           {"--detach", "", "Hand the run over, and do not wait for it"},
           {"--only", "TASK", "Run only this task, family or pattern, and what it needs; may be repeated"},
           {"--force", "", "Run the tasks of --only, or all, even if they are up to date"},
           PinFlag,
           PlanFlag}),
      runRun};
}

} // namespace rsl
