#include "backends/htcondor/submit_file.h"
#include "backends/htcondor/submit_syntax.h"
#include "backends/shell/task_scripts.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

namespace rsl {
namespace {

class DagWriter {
public:
  DagWriter(const PlannedWorkflow& planned, OutputFolder& folder)
      : planned_(planned), workflow_(planned.workflow), diagnostics_(planned.compilation.diagnostics),
        folder_(folder), quote_(llvm::StringRef(folder.path()).contains(' ') ? "\"" : ""),
        priorities_(workflow_.tasks.size()) {
    // DAGMan submits the ready node with the highest priority first, and passes that on to its job.
    for (const auto [position, task] : llvm::enumerate(tasksByStart(planned.plan)))
      priorities_[task] = workflow_.tasks.size() - position;
  }

  void write(llvm::raw_ostream& out) {
    print(out, "# {}. Submit it from the working directory.\n", GeneratedMark);
    const auto vertices = idsBelow<TaskId>(workflow_.graph.vertexCount());
    for (const TaskId vertex : vertices) {
      if (workflow_.graph.isBarrier(vertex))
        print(out, "\nJOB {} {} NOOP\n", nodeName(vertex), pathOf(submitFileOf(TaskId(0))));
      else
        writeNode(vertex, out);
    }
    out << '\n';
    for (const TaskId vertex : vertices) {
      if (planned_.parents[vertex].empty())
        continue;
      out << "PARENT";
      for (const TaskId parent : planned_.parents[vertex])
        out << ' ' << nodeName(parent);
      out << " CHILD " << nodeName(vertex) << '\n';
    }
  }

private:
  /// The number keeps it unique, and apart from DAGMan's reserved words.
  std::string nodeName(TaskId vertex) const {
    return (workflow_.graph.isBarrier(vertex) ? "barrier" : safeName(workflow_.tasks[vertex].name)) + '-' +
           fmt::format_int(vertex.index()).c_str();
  }

  std::string pathOf(llvm::StringRef name) const {
    return fmt::format("{0}{1}/{2}{0}", quote_, folder_.path(), name);
  }

  llvm::StringRef submitFileOf(TaskId task) {
    llvm::StringRef& name =
        byClassAndNode_[{workflow_.tasks[task].taskClass.index(), planned_.plan.tasks[task].node.index()}];
    if (name.empty()) {
      const std::string text = submitFileFor(planned_, task, folder_.path());
      const auto [entry, isNew] = byText_.try_emplace(
          text,
          fmt::format("{}-{}.sub", safeName(workflow_.tasks[task].name.split('[').first), byText_.size()));
      if (isNew)
        folder_.write(entry->second, [&](llvm::raw_ostream& out) { out << text; });
      name = entry->second;
    }
    return name;
  }

  void writeNode(TaskId task, llvm::raw_ostream& out) {
    const std::string name = nodeName(task);
    const TaskClass& tasks = workflow_.classOf(task);
    print(out, "\nJOB {0} {1}\nVARS {0} rsl_log=\"{0}\" rsl_script=\"{2}\" rsl_task=\"{3}\"", name,
          pathOf(submitFileOf(task)), scriptOf(task), task.index());
    if (tasks.retries > 0)
      out << " rsl_retry=\"$(RETRY)\"";
    writeList(task, "rsl_inputs", inputsOf(task), out);
    writeList(task, "rsl_outputs", outputsOf(task), out);
    print(out, "\nPRIORITY {} {}\n", name, priorities_[task]);
    if (tasks.retries > 0)
      print(out, "RETRY {} {}\n", name, tasks.retries);
    if (tasks.allowFailure)
      print(out, "SCRIPT POST {} /usr/bin/test $RETURN -eq 0 -o $RETRY -ge $MAX_RETRIES\n", name);
  }

  /// An absolute path is taken to be on a shared file system, and stays where it is.
  llvm::SmallVector<llvm::StringRef> inputsOf(TaskId task) {
    llvm::SmallVector<llvm::StringRef> paths;
    for (const FileId input : workflow_.inputs[task])
      if (const File& file = workflow_.files[input]; !file.path.starts_with('/') && !isFetchedByScript(file))
        paths.push_back(file.path);
    for (const Tool& tool : workflow_.tools[task]) {
      const llvm::StringRef arrivesAs = llvm::sys::path::filename(tool.source);
      auto arrivesAlike = [&](llvm::StringRef path) {
        return (path.starts_with('/') ? llvm::sys::path::filename(path) : path) == arrivesAs;
      };
      if (!tool.source.empty() && !llvm::is_contained(paths, tool.source) &&
          llvm::any_of(paths, arrivesAlike))
        refuse(task, tool.source, "another of its files would arrive under the same name");
      paths.push_back(tool.source.empty() ? tool.path : tool.source);
    }
    return paths;
  }

  llvm::SmallVector<llvm::StringRef> outputsOf(TaskId task) const {
    llvm::SmallVector<llvm::StringRef> paths;
    for (const Output& output : workflow_.outputs[task])
      if (const llvm::StringRef path = workflow_.files[output.file].path; !path.starts_with('/'))
        paths.push_back(path);
    return paths;
  }

  void writeList(TaskId task, llvm::StringRef variable, llvm::ArrayRef<llvm::StringRef> paths,
                 llvm::raw_ostream& out) {
    if (paths.empty())
      return;
    out << ' ' << variable << "=\"";
    auto writePath = [&](llvm::StringRef path) {
      if (const llvm::StringRef reason = whyNotTransferable(path); !reason.empty())
        refuse(task, path, reason);
      out << varsValue(path);
    };
    llvm::interleave(paths, out, writePath, ",");
    out << '"';
  }

  void refuse(TaskId task, llvm::StringRef path, llvm::StringRef reason) {
    diagnostics_
        .report(Code::CannotEmit, workflow_.tasks[task].origin,
                "HTCondor cannot transfer \"{}\" for '{}': {}", path, workflow_.tasks[task].name, reason)
        .help("rename the file, or name a directory that holds it");
  }

  const PlannedWorkflow& planned_;
  const Workflow& workflow_;
  Diagnostics& diagnostics_;
  OutputFolder& folder_;
  llvm::StringRef quote_;
  IdVector<TaskId, uint32_t> priorities_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, llvm::StringRef> byClassAndNode_;
  llvm::StringMap<std::string> byText_;
};

} // namespace

void emitHTCondor(const PlannedWorkflow& planned, OutputFolder& folder) {
  Diagnostics& diagnostics = planned.compilation.diagnostics;
  const llvm::StringRef path = folder.path();
  if (path.find_first_of("\"'$,\\") != llvm::StringRef::npos || path.starts_with('#') ||
      !whyNotSubmitValue(path).empty()) {
    diagnostics.report(Code::CannotEmit, {}, "DAGMan cannot name the folder '{}'", path)
        .help("choose one without quotes, dollars, commas or backslashes");
    return;
  }
  if (planned.workflow.tasks.empty()) {
    diagnostics.report(Code::CannotEmit, planned.workflow.origin,
                       "'{}' has no tasks, and DAGMan takes no empty DAG", planned.workflow.name);
    return;
  }
  writeTaskScripts(planned, folder);
  for (uint32_t script = 0; script <= scriptOf(TaskId(planned.workflow.tasks.size() - 1)); ++script)
    folder.addSubfolder(fmt::format("logs/{}", script));
  folder.write(safeName(planned.workflow.name) + ".dag",
               [&](llvm::raw_ostream& out) { DagWriter(planned, folder).write(out); });
}

} // namespace rsl
