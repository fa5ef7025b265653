// The commands for a run that has been started: status, logs and cancel.
#include "backends/workflow_backend.h"
#include "tools/driver/commands/commands.h"
#include "tools/driver/task_choice.h"
#include "tools/runner/forecast.h"
#include "tools/runner/watch.h"

#include <llvm/Support/FileSystem.h>

namespace rsl {
namespace {

constexpr Flag WhichRun{"--target", "NAME", "The workflow; by default the one that was run last"};

std::string folderAskedFor(Session& session, size_t operands = 0) {
  const CommandLine& commandLine = session.commandLine();
  if (commandLine.operands().size() > operands)
    throw UsageError{fmt::format("'{}' is one argument too many; the run is the one in this directory",
                                 commandLine.operands()[operands])};
  if (const std::optional<llvm::StringRef> target = commandLine.value("--target"))
    return RunFolder::pathFor(safeName(*target));
  if (std::optional<std::string> latest = RunFolder::latest())
    return std::move(*latest);
  session.diagnostics()
      .report(Code::RunFailed, {}, "there has been no run in this directory")
      .help("start one with 'rslc run FILE'");
  throw CommandFailed();
}

RunState currentStateOf(const RunFolder& folder, Session& session) {
  std::optional<RunState> state = RunState::open(folder, session.diagnostics());
  if (!state)
    throw CommandFailed();
  state->update();
  return std::move(*state);
}

void printForecast(const RunState& state, double now, llvm::raw_ostream& out) {
  const Forecast forecast = forecastFinish(state, now);
  print(out, "It should finish in {}, going at {:.0f}% of the planned speed.\n",
        formatDuration(std::ceil(forecast.secondsLeft)), 100 * forecast.pace);
  const double total = now - state.began + forecast.secondsLeft;
  if (state.deadline > 0 && total > state.deadline)
    print(out, "The deadline of {} is at risk: the run would take {}. See what --progress can do.\n",
          formatDuration(state.deadline), formatDuration(std::ceil(total)));
}

void printTasks(const RunState& state, bool hasEnded, llvm::raw_ostream& out) {
  constexpr size_t MostFailuresShown = 3;
  std::vector<std::string> running;
  std::vector<std::string> failed;
  for (const RunTask& task : state.tasks) {
    if (task.stage == TaskStage::Running && !hasEnded)
      running.push_back(task.name);
    if (task.stage != TaskStage::Failed)
      continue;
    failed.push_back(task.name);
    if (failed.size() <= MostFailuresShown)
      out << describeFailure(state, task);
  }
  if (failed.size() > MostFailuresShown)
    print(out, "Failed too: {}.\n", listed(llvm::ArrayRef(failed).drop_front(MostFailuresShown)));
  if (!running.empty())
    print(out, "Running: {}.\n", listed(running));
}

ExitStatus runStatus(Session& session) {
  const RunFolder folder(folderAskedFor(session));
  const Activity activity = folder.activity();
  RunState state = currentStateOf(folder, session);
  state.consultScheduler();
  const bool hasEnded = activity == Activity::Ended;
  const double now = std::max(state.lastEvent, static_cast<double>(session.compilation().environment.now));

  llvm::StringRef condition =
      activity == Activity::Going ? "is running" : "may be running, but the scheduler does not answer";
  if (hasEnded && state.hasSucceeded())
    condition = "has finished";
  else if (hasEnded && folder.wasCancelled())
    condition = "was cancelled";
  else if (hasEnded)
    condition = state.count(TaskStage::Failed) > 0 ? "has failed" : "was interrupted";
  print(session.out(), "{} ({}) {}: {}.\n", state.workflow, state.engine, condition, state.tally(hasEnded));
  printTasks(state, hasEnded, session.out());
  if (!hasEnded && state.count(TaskStage::Failed) == 0)
    printForecast(state, now, session.out());
  return ExitStatus::Done;
}

ExitStatus runLogs(Session& session) {
  if (session.commandLine().operands().empty())
    throw UsageError{"name a task, as in: rslc logs 'count[1]'"};
  const llvm::StringRef pattern = session.commandLine().operands().front();
  const RunFolder folder(folderAskedFor(session, 1));
  const RunState state = currentStateOf(folder, session);

  NearMiss nearMiss(pattern);
  size_t named = 0;
  std::vector<std::pair<std::string, std::string>> logs;
  bool hasRun = false;
  for (const RunTask& task : state.tasks) {
    offerTask(nearMiss, task.name);
    if (!namesTask(printable(pattern), task.name))
      continue;
    ++named;
    for (const auto& [extension, stream] : {std::pair("out", "output"), std::pair("err", "error")}) {
      uint64_t size = 0;
      hasRun |= !llvm::sys::fs::file_size(state.fileOf(task, extension), size);
      if (size > 0)
        logs.emplace_back(fmt::format("==> {}, standard {} <==\n", task.name, stream),
                          state.fileOf(task, extension));
    }
  }
  if (named == 0)
    session.diagnostics()
        .report(Code::RunFailed, {}, "'{}' has no task '{}'", state.workflow, pattern)
        .suggest(nearMiss);
  else if (!hasRun)
    session.diagnostics().report(Code::RunFailed, {}, "'{}' has not run yet", pattern);
  session.stopOnErrors();
  for (const auto& [heading, path] : logs) {
    const std::string text = contentOf(path);
    const bool isAlone = named == 1 && logs.size() == 1;
    session.out() << (isAlone ? "" : heading) << text << (isAlone || text.ends_with('\n') ? "" : "\n");
  }
  return ExitStatus::Done;
}

ExitStatus runCancel(Session& session) {
  const RunFolder folder(folderAskedFor(session));
  const bool hadEnded = folder.activity() == Activity::Ended;
  if (!hadEnded && !folder.cancel(session.diagnostics()))
    return ExitStatus::Failed;
  const RunState state = currentStateOf(folder, session);
  print(session.out(), "{} {}: {}.\n", state.workflow, hadEnded ? "had already ended" : "is cancelled",
        state.tally(/*hasEnded=*/true));
  return ExitStatus::Done;
}

} // namespace

Command statusCommand() {
  return {"status",
          "",
          "Say how far the run in this directory is, and when it should finish",
          {WhichRun},
          runStatus};
}

Command logsCommand() {
  return {"logs", "TASK", "Print what a task of that run has written", {WhichRun}, runLogs};
}

Command cancelCommand() {
  return {"cancel", "", "Stop that run; what is done stays done", {WhichRun}, runCancel};
}

} // namespace rsl
