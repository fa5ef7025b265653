#include "backends/shell/task_scripts.h"
#include "tools/driver/pipelines/workflow_adaptation.h"
#include "tools/runner/node_log.h"
#include "tools/runner/run_state.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rsl {
namespace {

using Stage = TaskProgress::Stage;

Progress progressOfFolder(Session& session, const Workflow& workflow, const Pool& pool,
                          llvm::StringRef path) {
  const RunFolder folder(path.rtrim('/').str());
  std::optional<RunState> state = RunState::open(folder, session.diagnostics());
  if (!state)
    throw CommandFailed();
  state->update();
  state->consultScheduler();
  const bool isGoing = folder.activity() != Activity::Ended;
  const double now = std::max(state->lastEvent, static_cast<double>(session.compilation().environment.now));
  llvm::StringMap<const RunTask*> byKey;
  for (const RunTask& task : state->tasks)
    byKey[task.key] = &task;

  Progress progress{{}, now - state->began};
  for (const Task& task : workflow.tasks) {
    TaskProgress& known = progress.tasks[progress.tasks.add({})];
    const std::string key = taskKey(task.name);
    const RunTask* ran = byKey.lookup(key);
    // The latest run may have been of only a part.
    const bool isFinished =
        ran && ran->stage != TaskStage::NotChosen
            ? ran->isFinished()
            : llvm::sys::fs::exists(fmt::format("{}/state/tasks/{}.done", folder.path(), key));
    known.node = ran ? pool.findNode(ran->node) : NodeId();
    if (isFinished)
      known.stage = Stage::Finished;
    else if (ran && isGoing && ran->stage == TaskStage::Running)
      known = {Stage::Running, known.node, now - ran->started};
  }
  return progress;
}

/// A piece of a partitionable slot is called `slot4_1@host`.
NodeId nodeOfSlot(const Pool& pool, llvm::StringRef slot) {
  const auto [own, host] = slot.split('@');
  const std::string whole = fmt::format("{}@{}", own.split('_').first, host);
  for (const NodeId id : pool.nodes().ids())
    if (const Value* name = pool.nodes()[id].ad->find(Symbol("Name"));
        name && name->isString() &&
        llvm::is_contained({slot, llvm::StringRef(whole), host}, name->asString()))
      return id;
  return {};
}

/// Finds the node of a log that runs a task.
class LoggedJobs {
public:
  struct Job {
    const NodeLog::Node* node;
    /// How long after the start of the job the task was planned to start.
    double delay = 0;
  };

  /// Only the table in the DAG's folder tells of joined jobs, and of a DAG of a part of the workflow.
  LoggedJobs(const NodeLog& log, llvm::StringRef logPath) : log_(log) {
    const llvm::StringRef folder = llvm::sys::path::parent_path(logPath);
    const std::vector<RunTask> tasks = RunState::tasksIn(folder.empty() ? "." : folder);
    for (const RunTask& task : tasks)
      if (const NodeLog::Node* node = named(dagNodeName(tasks[task.job].name, task.job)))
        byKey_.try_emplace(task.key, Job{node, task.plannedStart - tasks[task.job].plannedStart});
  }

  /// In a DAG that rslc wrote, or else in one whose nodes are named like the tasks.
  std::optional<Job> find(const Workflow& workflow, TaskId task) const {
    const llvm::StringRef name = workflow.tasks[task].name;
    if (const NodeLog::Node* node = named(dagNodeName(name, task.index())))
      return Job{node};
    if (const auto listed = byKey_.find(taskKey(name)); listed != byKey_.end())
      return listed->second;
    return named(name) ? std::optional(Job{named(name)}) : std::nullopt;
  }

private:
  const NodeLog::Node* named(llvm::StringRef name) const {
    const auto found = log_.nodes.find(name);
    return found == log_.nodes.end() ? nullptr : &found->second;
  }

  const NodeLog& log_;
  llvm::StringMap<Job> byKey_;
};

Progress progressOfLog(Session& session, const Workflow& workflow, const Pool& pool, llvm::StringRef path) {
  // DAGMan's logs about itself stand for the one about its jobs.
  const bool isOwnLog = path.consume_back(".dagman.out") || path.consume_back(".dagman.log");
  const SourceId source = session.readText(path.str() + (isOwnLog ? ".nodes.log" : ""));
  const std::optional<NodeLog> log = readNodeLog(session.compilation().sources.text(source));
  if (!log) {
    session.diagnostics()
        .report(Code::BadFormat, {source, 0, 0}, "this is not a log of HTCondor's events")
        .help("--progress takes a DAG's NAME.dag.nodes.log, or a run's folder such as .rslc/NAME");
    throw CommandFailed();
  }
  const double now = session.commandLine().has("--now")
                         ? std::max<double>(log->lastEvent, session.compilation().environment.now)
                         : log->lastEvent;
  Progress progress{{}, now - log->firstEvent};
  const LoggedJobs jobs(*log, path);
  llvm::StringMap<NodeId> slots;
  bool namesAny = false;
  for (const TaskId task : workflow.tasks.ids()) {
    TaskProgress& known = progress.tasks[progress.tasks.add({})];
    const std::optional<LoggedJobs::Job> job = jobs.find(workflow, task);
    if (!job)
      continue;
    namesAny = true;
    const NodeLog::Node& node = *job->node;
    known.stage = node.stage == NodeLog::Stage::Succeeded ? Stage::Finished : Stage::Waiting;
    if (const auto [slot, isNew] = slots.try_emplace(node.slot); !node.slot.empty())
      known.node = isNew ? slot->second = nodeOfSlot(pool, node.slot) : slot->second;
    if (node.stage == NodeLog::Stage::Running && node.started + job->delay <= now)
      known = {Stage::Running, known.node, now - node.started - job->delay};
  }
  if (namesAny)
    return progress;
  session.diagnostics().report(Code::BadFormat, {source, 0, 0}, "no node in this log is a task of '{}'",
                               workflow.name);
  throw CommandFailed();
}

} // namespace

Progress readProgress(Session& session, const Workflow& workflow, const Network& network,
                      llvm::StringRef path) {
  Progress progress = llvm::sys::fs::is_directory(path)
                          ? progressOfFolder(session, workflow, network.pool(), path)
                          : progressOfLog(session, workflow, network.pool(), path);
  auto countOf = [&](Stage stage) { return std::ranges::count(progress.tasks, stage, &TaskProgress::stage); };
  print(session.err(), "Planning what is left: {} finished and {} running.\n",
        counted(countOf(Stage::Finished), "task"), countOf(Stage::Running));
  if (progress.elapsed >= workflow.deadline)
    session.err() << "The deadline has passed, so this plan is for the earliest finish.\n";
  return progress;
}

} // namespace rsl
