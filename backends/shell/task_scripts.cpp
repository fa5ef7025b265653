#include "backends/shell/task_scripts.h"

#include "ir/expr/interpolation.h"
#include "ir/model/admission.h"
#include "ir/model/data_flow.h"
#include "ir/support/limits.h"

#include <fmt/compile.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <cmath>

namespace rsl {
namespace {

/// A file for each task would be a million files, and every job would have to read one for all.
constexpr uint32_t TasksPerScript = 500;

class TaskWriter {
public:
  TaskWriter(const PlannedWorkflow& planned, const Jobs& jobs)
      : planned_(planned), workflow_(planned.workflow), jobs_(jobs), flow_(workflow_),
        diagnostics_(planned.compilation.diagnostics),
        admission_(planned.compilation.environment, planned.network) {}

  void write(TaskId id, llvm::raw_ostream& out) {
    const Task& task = workflow_.tasks[id];
    const TaskClass& tasks = workflow_.classOf(id);
    if (task.command.isUndefined())
      return reportNoCommand(task);

    // What decides whether an earlier result still holds comes first.
    text_.clear();
    appendFiles(id);
    appendCommands(id);
    if (!tasks.image.empty())
      appendAssignment("image", tasks.image);
    uint64_t definition = llvm::xxh3_64bits(text_);
    definition += appendReplicas(id);

    appendAssignment("name", printable(task.name));
    if (tasks.retries > 0)
      text_ += fmt::format(" retries={}", tasks.retries);
    if (tasks.demand().cpus > 1)
      appendAssignment("cores", shortestText(std::ceil(tasks.demand().cpus)));
    if (tasks.allowFailure)
      text_ += " allow_failure=true";
    if (tasks.scalesWithSpeed && planned_.nodeOf(id).speed != 1)
      appendAssignment("speed", shortestText(planned_.nodeOf(id).speed));
    if (llvm::any_of(tasks.demands, [](const Demand& demand) { return demand.timeout > 0; }))
      appendArray("timeouts", tasks.demands,
                  [&](const Demand& demand) { text_ += shortestText(demand.timeout); });
    appendDataFlow(id);
    appendJob(id);
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE(" key={} definition={:016x}; }}\n"),
                   taskKey(task.name), definition);
    out << "task_" << id.index() << "() {" << text_;
  }

private:
  void reportNoCommand(const Task& task) {
    constexpr size_t MostReported = 5;
    if (!diagnostics_.hasReported(Code::NoCommand, task.origin) && ++withoutCommand_ <= MostReported)
      diagnostics_
          .report(Code::NoCommand, task.origin, "'{}' has no command, so it can be planned but not run",
                  task.name)
          .help(R"(give it one, as in run = sh"...";)");
  }

  void appendWord(llvm::StringRef word) { appendShellText(text_, Value::string(word)); }

  void appendAssignment(llvm::StringRef variable, llvm::StringRef value) {
    ((text_ += ' ') += variable) += '=';
    appendWord(value);
  }

  void appendIds(llvm::StringRef variable, llvm::ArrayRef<TaskId> tasks) {
    appendArray(variable, tasks, [&](TaskId task) { text_ += fmt::format_int(task.index()).c_str(); });
  }

  void appendFile(FileId file) {
    appendWord(workflow_.files[file].path);
    text_ += workflow_.files[file].isDirectory ? "/" : "";
  }

  template <typename Range, typename Append>
  void appendArray(llvm::StringRef variable, const Range& items, Append append) {
    if (items.empty())
      return;
    ((text_ += ' ') += variable) += "+=(";
    llvm::interleave(items, append, [&] { text_ += ' '; });
    text_ += ')';
  }

  void appendFiles(TaskId id) {
    appendArray("inputs", workflow_.inputs[id], [&](FileId file) { appendFile(file); });
    appendArray("inputs", workflow_.tools[id], [&](const Tool& tool) { appendWord(tool.path); });
    appendArray("outputs", workflow_.outputs[id], [&](const Output& output) { appendFile(output.file); });
  }

  void appendCommands(TaskId id) {
    const Task& task = workflow_.tasks[id];
    const bool mayVary = task.command.isLate() || task.env.isLate();
    commands_.resize(mayVary ? workflow_.classOf(id).retries + 1 : 1);
    for (const auto [retry, command] : llvm::enumerate(commands_)) {
      command.clear();
      if (!appendEnvironment(command, settle(id, task.env, retry + 1)) ||
          !appendCommand(command, settle(id, task.command, retry + 1)))
        diagnostics_
            .report(Code::CannotEmit, task.origin, "the command of '{}' has no value on '{}'{}", task.name,
                    planned_.nodeOf(id).name,
                    task.command.isLate() ? describeAbsence(*task.command.asExpr(), planned_.nodeOf(id)) : "")
            .help("it reads an attribute that this node lacks");
      else if (command.size() > Limits::StringBytes)
        diagnostics_.report(Code::Limit, task.origin, "the command of '{}' is longer than {}", task.name,
                            formatBytes(Limits::StringBytes));
    }
    appendArray("commands",
                llvm::ArrayRef(commands_).take_front(llvm::all_equal(commands_) ? 1 : commands_.size()),
                [&](const std::string& command) { appendWord(command); });
  }

  Value settle(TaskId id, Value value, uint32_t attempt) {
    return value.isLate()
               ? admission_.evaluate(*value.asExpr(), workflow_.classOf(id), planned_.nodeOf(id), attempt)
               : value;
  }

  static bool isWords(Value value) {
    if (value.isEagerList())
      return llvm::all_of(value.asList(), isWords);
    return value.isString() || value.isNumber() || value.isBoolean();
  }

  static bool appendEnvironment(std::string& command, Value env) {
    if (!env.isAd())
      return env.isUndefined();
    for (const auto [name, value] : llvm::zip(env.asAd().names(), env.asAd().values())) {
      if (!isWords(value) || value.isList())
        return false;
      command += fmt::format("export {}=", name);
      appendShellText(command, value);
      command += "; ";
    }
    return true;
  }

  /// A list of words names a program, never one of the shell's own commands.
  static bool appendCommand(std::string& command, Value value) {
    if (!value.isCommand() && !(value.isEagerList() && isWords(value)))
      return false;
    command += value.isCommand() ? "" : "exec -- ";
    appendShellText(command, value);
    return true;
  }

  /// Returns a hash of them that does not depend on which is the best here.
  uint64_t appendReplicas(TaskId id) {
    uint64_t all = 0;
    auto append = [&](llvm::StringRef path, llvm::ArrayRef<Replica> replicas) {
      uint64_t hash = 0;
      for (const Replica& replica : replicas)
        hash += llvm::xxh3_64bits(replica.location);
      appendArray("replicas", replicas, [&](const Replica& replica) {
        appendWord(path);
        text_ += fmt::format(" {:016x}-{:016x} ", llvm::xxh3_64bits(path), hash);
        appendWord(replica.location);
      });
      all = (all * 31) + hash;
    };
    const ZoneId zone = planned_.nodeOf(id).zone;
    for (const FileId input : workflow_.inputs[id]) {
      const File& file = workflow_.files[input];
      if (!isFetchedByScript(file))
        continue;
      // The planned replica comes first.
      std::vector<Replica> replicas = file.replicas;
      std::ranges::stable_sort(replicas, {}, [&](const Replica& replica) {
        const Transfer transfer = planned_.network.transfer(replica.zone, zone, file.size);
        return std::pair(transfer.time, transfer.cost);
      });
      append(file.path, replicas);
    }
    for (const Tool& tool : workflow_.tools[id])
      if (!tool.source.empty())
        append(tool.path, Replica{zone, tool.source});
    return all;
  }

  void appendDataFlow(TaskId id) {
    llvm::SmallVector<TaskId> producers;
    llvm::SmallVector<OutputRef> held;
    for (const OutputRef output : flow_.readBy(id)) {
      if (producers.empty() || producers.back() != output.task)
        producers.push_back(output.task);
      if (flow_[output].temporary)
        held.push_back(output);
    }
    llvm::SmallVector<FileId> shrinking;
    for (const FileId input : workflow_.inputs[id])
      if (const File& file = workflow_.files[input];
          file.isDirectory && !file.isWritten && llvm::any_of(held, [&](OutputRef output) {
            return isInside(workflow_.files[flow_[output].file].path, file.path);
          }))
        shrinking.push_back(input);
    for (const auto [position, output] : llvm::enumerate(workflow_.outputs[id]))
      if (output.temporary)
        held.push_back({id, static_cast<uint32_t>(position)});

    appendIds("producers", producers);
    appendArray("holds", held, [&](OutputRef output) {
      text_ += fmt::format("{}.{}", output.task.index(), output.position);
    });
    appendArray("shrinking", shrinking, [&](FileId file) { appendFile(file); });
  }

  void appendJob(TaskId id) {
    const TaskId job = jobs_.jobOf(id);
    if (job == id)
      return appendIds("members", jobs_.members(job).drop_front());
    text_ += fmt::format(" job={}", job.index());
    appendIds("after", llvm::to_vector(llvm::make_filter_range(
                           planned_.parents[id], [&](TaskId parent) { return jobs_.jobOf(parent) == job; })));
  }

  const PlannedWorkflow& planned_;
  const Workflow& workflow_;
  const Jobs& jobs_;
  DataFlow flow_;
  Diagnostics& diagnostics_;
  Admission admission_;
  std::string text_;
  std::vector<std::string> commands_;
  size_t withoutCommand_ = 0;
};

/// For those who follow a run. Times are as planned.
void writeTaskTable(const PlannedWorkflow& planned, const Jobs& jobs, llvm::raw_ostream& out) {
  const Workflow& workflow = planned.workflow;
  print(out, "rsl-tasks 1\t{}\t{}\n", printable(workflow.name),
        workflow.deadline < Unlimited ? workflow.deadline : 0);
  fmt::memory_buffer row;
  for (const TaskId task : workflow.tasks.ids()) {
    const Placement& placed = planned.plan.tasks[task];
    row.clear();
    fmt::format_to(std::back_inserter(row), FMT_COMPILE("{}\t{}\t{}\t{}\t{}\t{}\n"),
                   printable(workflow.tasks[task].name), taskKey(workflow.tasks[task].name),
                   jobs.jobOf(task).index(), printable(planned.nodeOf(task).name), placed.start,
                   placed.finish);
    out.write(row.data(), row.size());
  }
}

} // namespace

std::string taskKey(llvm::StringRef name) {
  return fmt::format(FMT_COMPILE("{}-{:012x}"), safeName(name.take_front(40)), llvm::xxh3_64bits(name) >> 16);
}

void writeRuntimeScript(llvm::StringRef source, OutputFolder& folder) {
  static constexpr std::pair<llvm::StringRef, llvm::StringRef> Scripts[] = {
#include "runtime_scripts.inc"
  };
  const auto* script = llvm::find_if(Scripts, [&](const auto& each) { return each.first == source; });
  auto write = [&](llvm::raw_ostream& out) {
    print(out, "#!/usr/bin/env bash\n# {}.\n", GeneratedMark);
    for (const llvm::StringRef line : llvm::split(script->second.rtrim(), '\n'))
      if (!line.ltrim().starts_with("# shellcheck"))
        out << line << '\n';
  };
  folder.write("rslc-" + source.split('/').second.str(), write, /*executable=*/true);
}

void writeTaskScripts(const PlannedWorkflow& planned, const Jobs& jobs, OutputFolder& folder) {
  for (const llvm::StringRef script :
       {"shell/task.sh", "shell/records.sh", "shell/job.sh", "shell/survey.sh"})
    writeRuntimeScript(script, folder);
  const size_t count = planned.workflow.tasks.size();
  folder.write("rslc-workflow.sh", [&](llvm::raw_ostream& out) {
    print(out, "# {}.\nworkflow={} task_count={} tasks_per_script={}\n", GeneratedMark,
          safeName(planned.workflow.name), count, TasksPerScript);
  });
  folder.write("rslc-tasks.tsv", [&](llvm::raw_ostream& out) { writeTaskTable(planned, jobs, out); });

  TaskWriter writer(planned, jobs);
  for (size_t first = 0; first < count; first += TasksPerScript) {
    folder.write(fmt::format("rslc-tasks-{}.sh", first / TasksPerScript), [&](llvm::raw_ostream& out) {
      print(out, "# {}.\n", GeneratedMark);
      for (size_t index = first; index < std::min<size_t>(count, first + TasksPerScript); ++index)
        writer.write(TaskId(index), out);
    });
  }
}

} // namespace rsl
