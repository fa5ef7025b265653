#include "tools/runner/run_state.h"

#include "tools/runner/node_log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>

namespace rsl {
namespace {

double fromMicroseconds(llvm::StringRef text) {
  uint64_t count = 0;
  return text.getAsInteger(10, count) ? 0 : static_cast<double>(count) / 1e6;
}

} // namespace

std::optional<RunState> RunState::open(const RunFolder& folder, Diagnostics& diagnostics) {
  RunState state;
  state.folder_ = folder.path();
  state.events_ = folder.runFile("events");
  const std::string events = contentOf(state.events_);
  if (events.empty()) {
    diagnostics.report(Code::RunFailed, {}, "there has been no run in '{}'", folder.path())
        .help("start one with 'rslc run FILE'");
    return std::nullopt;
  }
  llvm::StringRef header = llvm::StringRef(events).split('\n').first;
  state.eventBytesRead_ = header.size() + 1;
  if (!header.consume_front("rsl-run 1 ") || !state.readTable(folder.path())) {
    diagnostics.report(Code::RunFailed, {}, "the run in '{}' is damaged, or from a later rslc", folder.path())
        .help("'rslc run' starts a new one, and keeps what is done");
    return std::nullopt;
  }
  state.engine = header.split(' ').first;
  state.began = state.lastEvent = fromMicroseconds(header.split(' ').second);

  state.counts_[static_cast<size_t>(TaskStage::NotChosen)] = state.tasks.size();
  const std::string chosen = contentOf(folder.runFile("chosen"));
  for (const llvm::StringRef line : llvm::split(chosen, '\n')) {
    const auto [number, reason] = line.split(' ');
    if (size_t task = 0; !number.getAsInteger(10, task) && task < state.tasks.size())
      state.setStage(state.tasks[task], reason.empty() ? TaskStage::UpToDate : TaskStage::Waiting);
  }
  return state;
}

std::vector<RunTask> RunState::tasksIn(llvm::StringRef folder) {
  RunState state;
  return state.readTable(folder) ? std::move(state.tasks) : std::vector<RunTask>();
}

bool RunState::readTable(llvm::StringRef folder) {
  const std::string table = contentOf(folder.str() + "/rslc-tasks.tsv");
  llvm::StringRef text = table;
  llvm::SmallVector<llvm::StringRef, 6> cells;
  auto nextRow = [&] {
    cells.clear();
    text.split('\n').first.split(cells, '\t');
    text = text.split('\n').second;
    return cells.size();
  };
  if (nextRow() != 3 || cells[0] != "rsl-tasks 1" || !llvm::to_float(cells[2], deadline))
    return false;
  workflow = cells[1];
  while (!text.empty()) {
    RunTask& task = tasks.emplace_back();
    if (nextRow() != 6 || cells[2].getAsInteger(10, task.job) ||
        !llvm::to_float(cells[4], task.plannedStart) || !llvm::to_float(cells[5], task.plannedFinish))
      return false;
    std::tie(task.name, task.key, task.node) = std::tuple(cells[0], cells[1], cells[3]);
  }
  return llvm::all_of(tasks, [&](const RunTask& task) { return task.job < tasks.size(); });
}

void RunState::setStage(RunTask& task, TaskStage stage) {
  --counts_[static_cast<size_t>(std::exchange(task.stage, stage))];
  ++counts_[static_cast<size_t>(stage)];
}

bool RunState::update(llvm::function_ref<void(const RunEvent&)> observe) {
  const std::string added = contentOf(events_, eventBytesRead_);
  const llvm::StringRef whole = llvm::StringRef(added).take_front(added.rfind('\n') + 1);
  eventBytesRead_ += whole.size();
  for (const llvm::StringRef line : llvm::split(whole, '\n')) {
    // TIME TASK KIND TEXT
    llvm::SmallVector<llvm::StringRef, 4> words;
    line.split(words, ' ', 3);
    size_t number = 0;
    if (words.size() != 4 || words[1].getAsInteger(10, number) || number >= tasks.size())
      continue;
    RunTask& task = tasks[number];
    lastEvent = std::max(lastEvent, fromMicroseconds(words[0]));
    if (words[2] == "start")
      task.started = fromMicroseconds(words[0]);
    setStage(task, llvm::StringSwitch<TaskStage>(words[2])
                       .Case("queued", TaskStage::Queued)
                       .Case("start", TaskStage::Running)
                       .Cases("retry", "stopped", TaskStage::Waiting)
                       .Case("current", TaskStage::UpToDate)
                       .Case("done", TaskStage::Done)
                       .Case("tolerated", TaskStage::Tolerated)
                       .Case("failed", TaskStage::Failed)
                       .Default(task.stage));
    observe({task, words[2], words[3]});
  }
  return !whole.empty();
}

std::string RunState::dagFile(llvm::StringRef extension) const {
  const std::string manifest = contentOf(folder_ + "/.rslc-files");
  for (const llvm::StringRef name : llvm::split(manifest, '\n'))
    if (name.ends_with(".dag"))
      return fmt::format("{}/{}.{}", folder_, name, extension);
  return "";
}

void RunState::consultScheduler() {
  const std::optional<NodeLog> log = readNodeLog(contentOf(dagFile("nodes.log")));
  if (!log)
    return;
  for (const auto& [name, node] : log->nodes) {
    size_t job = 0;
    if (node.stage != NodeLog::Stage::Running || name.rsplit('-').second.getAsInteger(10, job) ||
        job >= tasks.size() || tasks[job].stage != TaskStage::Queued)
      continue;
    setStage(tasks[job], TaskStage::Running);
    tasks[job].started = node.started;
  }
}

std::string RunState::tally(bool hasEnded) const {
  using enum TaskStage;
  std::string text = counted(count(Done), "task") + " done";
  const size_t running = hasEnded ? 0 : count(Running);
  for (const auto& [number, label] :
       {std::pair(count(UpToDate), "up to date"), std::pair(count(Tolerated), "failed as allowed"),
        std::pair(count(Failed), "failed"), std::pair(running, "running"),
        std::pair(unsettled() - running, hasEnded ? "left" : "waiting")})
    if (number > 0)
      text += fmt::format(", {} {}", number, label);
  return text;
}

} // namespace rsl
