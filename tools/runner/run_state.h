// A run as the files in its folder tell it: rslc-tasks.tsv, and in state/run/ `chosen` and `events`.
#pragma once

#include "tools/runner/run_folder.h"

namespace rsl {

enum class TaskStage : uint8_t { NotChosen, UpToDate, Waiting, Queued, Running, Done, Tolerated, Failed };

struct RunTask {
  /// Printable.
  std::string name;
  std::string key;
  /// The number of the first task of its job.
  uint32_t job = 0;
  std::string node;
  double plannedStart = 0;
  double plannedFinish = 0;

  TaskStage stage = TaskStage::NotChosen;
  /// When its last attempt began, in seconds since 1970.
  double started = 0;

  bool isFinished() const {
    return stage == TaskStage::UpToDate || stage == TaskStage::Done || stage == TaskStage::Tolerated;
  }
};

struct RunEvent {
  const RunTask& task;
  llvm::StringRef kind;
  llvm::StringRef text;
};

class RunState {
public:
  /// As it was when the run began. Nothing, after a diagnostic, if there is no run or it cannot be read.
  static std::optional<RunState> open(const RunFolder& folder, Diagnostics& diagnostics);

  /// The tasks of an emitted folder, whether or not it has been run; none if they cannot be read.
  static std::vector<RunTask> tasksIn(llvm::StringRef folder);

  /// Takes in the events since the last call, and returns whether there were any.
  bool update(llvm::function_ref<void(const RunEvent&)> observe = [](const RunEvent&) {});
  /// Only HTCondor's own log knows which of the queued tasks have started.
  void consultScheduler();

  size_t count(TaskStage stage) const { return counts_[static_cast<size_t>(stage)]; }
  size_t unsettled() const {
    return count(TaskStage::Waiting) + count(TaskStage::Queued) + count(TaskStage::Running);
  }
  bool hasSucceeded() const { return unsettled() + count(TaskStage::Failed) == 0; }
  /// "7 tasks done, 2 up to date".
  std::string tally(bool hasEnded) const;

  /// One of a task's files, by its extension.
  std::string fileOf(const RunTask& task, llvm::StringRef extension) const {
    return fmt::format("{}/state/tasks/{}.{}", folder_, task.key, extension);
  }
  /// One of DAGMan's, likewise. Empty if there is no DAG.
  std::string dagFile(llvm::StringRef extension) const;

  std::string workflow;
  std::string engine;
  double deadline = 0;
  double began = 0;
  double lastEvent = 0;
  std::vector<RunTask> tasks;

private:
  bool readTable(llvm::StringRef folder);
  void setStage(RunTask& task, TaskStage stage);

  std::string folder_;
  std::string events_;
  uint64_t eventBytesRead_ = 0;
  std::array<size_t, 8> counts_{};
};

} // namespace rsl
