#include "backends/shell/task_scripts.h"

#include "ir/expr/interpolation.h"
#include "ir/model/admission.h"
#include "ir/support/limits.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace rsl {
namespace {

llvm::StringRef runtimeText() {
  static constexpr std::pair<llvm::StringRef, llvm::StringRef> Files[] = {
#include "task_runtime.inc"
  };
  return Files[0].second;
}

class TaskWriter {
public:
  explicit TaskWriter(const PlannedWorkflow& planned)
      : planned_(planned), workflow_(planned.workflow), diagnostics_(planned.compilation.diagnostics),
        admission_(planned.compilation.environment, planned.network) {}

  void write(TaskId id, llvm::raw_ostream& out) {
    const Task& task = workflow_.tasks[id];
    const TaskClass& tasks = workflow_.classOf(id);
    if (task.command.isUndefined())
      return reportNoCommand(task);

    // What decides whether an earlier result still holds comes first, and goes into the key.
    text_.clear();
    appendFiles(id);
    appendCommands(id);
    if (!tasks.image.empty())
      appendAssignment("image", tasks.image);
    const uint64_t definition = llvm::xxh3_64bits(text_);

    appendAssignment("name", printable(task.name));
    if (tasks.retries > 0)
      text_ += fmt::format(" retries={}", tasks.retries);
    if (tasks.allowFailure)
      text_ += " allow_failure=true";
    if (llvm::any_of(tasks.demands, [](const Demand& demand) { return demand.timeout > 0; }))
      appendArray("timeouts", tasks.demands,
                  [&](const Demand& demand) { text_ += shortestText(demand.timeout); });
    print(out, "task_{}() {{{} key={}-{:012x}-{:016x};{} }}\n", id.index(), text_,
          llvm::StringRef(safeName(task.name)).take_front(40), llvm::xxh3_64bits(task.name) >> 16, definition,
          fetches(id));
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
    text_ += fmt::format(" {}=", variable);
    appendWord(value);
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
    auto appendFile = [&](FileId file) {
      appendWord(workflow_.files[file].path);
      text_ += workflow_.files[file].isDirectory ? "/" : "";
    };
    appendArray("inputs", workflow_.inputs[id], appendFile);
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

  std::string fetches(TaskId id) const {
    std::string calls;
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
      calls += "fetch " + shellWord(file.path);
      for (const Replica& replica : replicas)
        calls += ' ' + shellWord(replica.location);
      calls += " && ";
    }
    // In a sandbox, a tool from outside arrives under its bare name.
    for (const Tool& tool : workflow_.tools[id])
      if (!tool.source.empty())
        calls += fmt::format("fetch {} {} {} && ", shellWord(tool.path), shellWord(tool.source),
                             shellWord(llvm::sys::path::filename(tool.source)));
    return calls.empty() ? "" : fmt::format(" fetch_inputs() {{ {}:; }};", calls);
  }

  const PlannedWorkflow& planned_;
  const Workflow& workflow_;
  Diagnostics& diagnostics_;
  Admission admission_;
  std::string text_;
  std::vector<std::string> commands_;
  size_t withoutCommand_ = 0;
};

} // namespace

void writeTaskScripts(const PlannedWorkflow& planned, OutputFolder& folder) {
  TaskWriter writer(planned);
  const size_t count = planned.workflow.tasks.size();
  for (size_t first = 0; first < count; first += TasksPerScript) {
    auto write = [&](llvm::raw_ostream& out) {
      print(out, "#!/usr/bin/env bash\n# {}.\n{}\n", GeneratedMark, runtimeText());
      for (size_t index = first; index < std::min<size_t>(count, first + TasksPerScript); ++index)
        writer.write(TaskId(index), out);
      out << "\nmain \"$@\"\n";
    };
    folder.write(scriptName(scriptOf(TaskId(first))), write, /*executable=*/true);
  }
}

} // namespace rsl
