// submit.sh: the jobs in batches of like ones, in the little language of submission.sh.
#include "backends/shell/task_scripts.h"
#include "backends/slurm/sbatch_options.h"

#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <map>

namespace rsl {
namespace {

/// Up to this many jobs, an array has only jobs with the same parents, so that none waits for more than the
/// plan says. Beyond, all like jobs at one depth share arrays.
constexpr size_t MostExactJobs = 1000;

class SubmitScriptWriter {
public:
  SubmitScriptWriter(const PlannedWorkflow& planned, const Jobs& jobs, llvm::raw_ostream& out)
      : planned_(planned), workflow_(planned.workflow), jobs_(jobs), out_(out),
        isExact_(jobs.byStart().size() <= MostExactJobs) {}

  void write() {
    print(out_, R"(#!/usr/bin/env bash
# {}. Start it from the working directory. It gives sbatch the tasks that are not up to date.
# Usage: submit.sh [--max-jobs N]
. "$(dirname -- "$0")/rslc-submission.sh"
open_submission "$@"

)",
          GeneratedMark);
    const std::vector<Entry> entries = sortedEntries();
    for (llvm::ArrayRef<Entry> rest = entries; !rest.empty();) {
      const llvm::ArrayRef<Entry> batch =
          rest.take_while([&](const Entry& entry) { return entry.batch() == rest.front().batch(); });
      writeBatch(batch);
      rest = rest.drop_front(batch.size());
    }
  }

private:
  struct Kind {
    uint32_t number = 0;
    size_t stages = 0;
    bool mayFail = false;
  };
  struct Entry {
    uint32_t depth = 0;
    /// The place, by planned start, of the first job in its batch.
    uint32_t rank = 0;
    TaskId vertex;
    /// Null for a barrier.
    const Kind* kind = nullptr;

    std::pair<uint32_t, uint32_t> batch() const { return {depth, rank}; }
  };

  /// Writes the kind's function when it is first seen.
  const Kind& kindOf(TaskId job) {
    const size_t size = jobs_.members(job).size();
    const Kind*& known = byClassAndNode_[{workflow_.tasks[job].taskClass.index(),
                                          planned_.plan.tasks[job].node.index(), size}];
    if (known)
      return *known;
    const std::vector<SlurmStage> stages = slurmStagesFor(planned_, job, size);
    const bool mayFail = workflow_.classOf(job).allowFailure;
    std::vector<std::string> calls;
    calls.reserve(stages.size());
    for (const SlurmStage& stage : stages)
      calls.push_back(fmt::format("stage {} {}{}", stage.firstRetry, stage.lastRetry, stage.options));
    const std::string body =
        fmt::format("{}{}", fmt::join(calls, " &&\n    "), mayFail ? " # It is allowed to fail." : "");
    const auto [entry, isNew] = byText_.try_emplace(body, Kind{byText_.size(), stages.size(), mayFail});
    if (isNew)
      print(out_, "kind_{}() {{\n    {}\n}}\n", entry->second.number, body);
    return *(known = &entry->second);
  }

  std::vector<Entry> sortedEntries() {
    IdVector<TaskId, uint32_t> depths(workflow_.graph.vertexCount());
    std::vector<Entry> entries;
    for (const TaskId vertex : jobs_.order()) {
      for (const TaskId parent : jobs_.parents(vertex))
        depths[vertex] = std::max(depths[vertex], depths[parent] + 1);
      if (workflow_.graph.isBarrier(vertex))
        entries.push_back({depths[vertex], 0, vertex});
    }
    std::map<std::tuple<uint32_t, uint32_t, std::vector<TaskId>>, uint32_t> ranks;
    for (const auto [position, job] : llvm::enumerate(jobs_.byStart())) {
      const Kind& kind = kindOf(job);
      // A later stage waits for the whole of an array, so a job with several stays alone if it can.
      std::vector<TaskId> parents;
      if (isExact_)
        parents = kind.stages > 1 ? llvm::ArrayRef(job) : jobs_.parents(job);
      const uint32_t rank =
          ranks.try_emplace({depths[job], kind.number, parents}, position + 1).first->second;
      entries.push_back({depths[job], rank, job, &kind});
    }
    std::ranges::stable_sort(entries, {}, &Entry::batch);
    return entries;
  }

  void writeBatch(llvm::ArrayRef<Entry> batch) {
    out_ << '\n';
    for (const Entry& entry : batch) {
      out_ << "add " << entry.vertex.index();
      for (const TaskId parent : jobs_.parents(entry.vertex))
        out_ << ' ' << parent.index();
      out_ << '\n';
    }
    const Kind* kind = batch.front().kind;
    if (!kind)
      return;
    const llvm::StringRef name = workflow_.tasks[batch.front().vertex].name;
    // A job that Slurm stops, or a stage that it cancels, does not end well, though its children may run.
    print(out_, "submit {} kind_{} {} {}\n", safeName(batch.size() > 1 ? familyName(name) : name),
          kind->number, kind->stages, kind->stages > 1 || kind->mayFail ? "afterany" : "afterok");
  }

  const PlannedWorkflow& planned_;
  const Workflow& workflow_;
  const Jobs& jobs_;
  llvm::raw_ostream& out_;
  bool isExact_;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, size_t>, const Kind*> byClassAndNode_;
  llvm::StringMap<Kind> byText_;
};

} // namespace

void emitSlurm(const PlannedWorkflow& planned, OutputFolder& folder) {
  const Jobs jobs(planned);
  writeTaskScripts(planned, jobs, folder);
  for (const llvm::StringRef script : {"slurm/engine.sh", "slurm/launch.sh", "slurm/submission.sh"})
    writeRuntimeScript(script, folder);
  folder.write(
      "submit.sh", [&](llvm::raw_ostream& out) { SubmitScriptWriter(planned, jobs, out).write(); },
      /*executable=*/true);
}

} // namespace rsl
