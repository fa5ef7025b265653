#include "tools/runner/watch.h"

#include "tools/runner/progress_bar.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <thread>

namespace rsl {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

void tellStep(const RunState& state, const RunEvent& event, llvm::raw_ostream& err) {
  if (event.kind == "done")
    print(err, "done    {}\n", event.task.name);
  else if (event.kind == "retry" || event.kind == "kept")
    print(err, "{:8}{} ({})\n", event.kind, event.task.name, event.text);
  else if (event.kind == "failed" || event.kind == "tolerated")
    err << describeFailure(state, event.task);
}

void drawSettled(const RunState& state, ProgressBar& bar) {
  const size_t all = state.tasks.size() - state.count(TaskStage::NotChosen);
  const size_t settled = all - state.unsettled();
  bar.draw("", static_cast<double>(settled) / static_cast<double>(std::max<size_t>(all, 1)),
           fmt::format("{} of {}", settled, all));
}

void noteLastLines(Diagnostic& diagnostic, const std::string& path, llvm::StringRef containing = "") {
  constexpr size_t MostLines = 5;
  const std::string text = contentOf(path);
  llvm::SmallVector<llvm::StringRef> lines;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty() && line.contains(containing))
      lines.push_back(line.trim());
  for (const llvm::StringRef line : llvm::ArrayRef(lines).take_back(MostLines))
    diagnostic.note({}, line.str());
}

void reportRefusal(const RunFolder& folder, Diagnostics& diagnostics) {
  noteLastLines(diagnostics.report(Code::RunFailed, {}, "the engine did not take the run"),
                folder.runFile("engine.log"));
}

void reportUnfinished(const RunFolder& folder, const RunState& state, BackgroundScript& engine,
                      Diagnostics& diagnostics) {
  const bool isCancelled = folder.wasCancelled();
  const bool isExplained = isCancelled || state.count(TaskStage::Failed) > 0;
  if (!isExplained && engine.hasFailed() && state.engine != "local")
    return reportRefusal(folder, diagnostics);
  Diagnostic& diagnostic =
      diagnostics.report(Code::RunFailed, {}, "the run {}", isCancelled ? "was cancelled" : "did not finish")
          .help("run it again, and only what is left will run");
  if (isExplained)
    return;
  std::vector<std::string> lost;
  for (const RunTask& task : state.tasks)
    if (task.stage == TaskStage::Running || task.stage == TaskStage::Queued)
      lost.push_back(task.name);
  if (!lost.empty())
    diagnostic.note({}, listed(lost) + " ended with no result");
  if (state.engine == "htcondor")
    noteLastLines(diagnostic, state.dagFile("dagman.out"), "ERROR");
  else if (state.engine == "slurm")
    diagnostic.note({}, "what Slurm has said is in " + folder.runFile("slurm"));
  else
    noteLastLines(diagnostic, folder.runFile("engine.log"));
}

} // namespace

std::string describeFailure(const RunState& state, const RunTask& task) {
  const std::string text = contentOf(state.fileOf(task, "failure"));
  if (text.empty())
    return fmt::format("FAILED  {}\n", task.name);
  std::string lines;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim('\n'), '\n'))
    lines += printable(line) + '\n';
  return lines;
}

bool awaitHandOver(const RunFolder& folder, const RunState& state, BackgroundScript& engine,
                   Diagnostics& diagnostics) {
  const std::string sign = folder.runFile(state.engine == "local" ? "process" : "throttled");
  while (!llvm::sys::fs::exists(sign) && !engine.hasEnded())
    std::this_thread::sleep_for(10ms);
  if (llvm::sys::fs::exists(sign) || !engine.hasFailed())
    return true;
  reportRefusal(folder, diagnostics);
  return false;
}

void watchRun(const RunFolder& folder, RunState& state, BackgroundScript& engine, llvm::raw_ostream& err,
              Diagnostics& diagnostics) {
  constexpr auto MostSilence = 10min;
  ProgressBar bar(err);
  auto display = [&](const RunEvent& event) {
    bar.erase();
    tellStep(state, event, err);
  };
  Clock::time_point lastNews = Clock::now();
  Clock::time_point lastQuestion = lastNews;
  Clock::time_point lastAnswer = lastNews;
  for (Activity activity = Activity::Going; activity != Activity::Ended;) {
    const Clock::time_point now = Clock::now();
    if (state.update(display))
      lastNews = now;
    drawSettled(state, bar);
    // The longer nothing happens, the less often the files are read and the scheduler is asked.
    const Clock::duration quiet = now - lastNews;
    const bool mayBeOver = state.unsettled() == 0 || state.count(TaskStage::Failed) > 0;
    if (!engine.hasEnded()) {
      lastAnswer = now;
    } else if (state.engine == "local" ||
               now - lastQuestion >= std::clamp<Clock::duration>(quiet / 4, mayBeOver ? 500ms : 3s, 30s)) {
      lastQuestion = now;
      activity = folder.activity();
      if (activity != Activity::Unknown)
        lastAnswer = now;
    }
    if (now - lastAnswer > MostSilence) {
      diagnostics.report(Code::RunFailed, {}, "the scheduler has stopped answering")
          .help("the jobs may still run; see 'rslc status'");
      return;
    }
    if (activity != Activity::Ended)
      std::this_thread::sleep_for(std::clamp<Clock::duration>(quiet / 20, 10ms, 1s));
  }
  state.update(display);
  if (!state.hasSucceeded())
    reportUnfinished(folder, state, engine, diagnostics);
}

} // namespace rsl
