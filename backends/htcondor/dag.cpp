#include "backends/htcondor/submit_file.h"
#include "backends/htcondor/submit_syntax.h"
#include "backends/shell/task_scripts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace rsl {
namespace {

class DagWriter {
public:
  DagWriter(const PlannedWorkflow& planned, const Jobs& jobs, OutputFolder& folder)
      : planned_(planned), workflow_(planned.workflow), jobs_(jobs), folder_(folder),
        quote_(llvm::StringRef(folder.path()).contains(' ') ? "\"" : "") {}

  void write(llvm::raw_ostream& out) {
    print(out, "# {}. Submit it from the working directory.\n", GeneratedMark);
    // DAGMan submits the ready node with the highest priority first, and passes that on to its job.
    IdVector<TaskId, uint32_t> priorities(workflow_.tasks.size());
    for (const auto [position, job] : llvm::enumerate(jobs_.byStart()))
      priorities[job] = jobs_.byStart().size() - position;
    const auto vertices =
        llvm::make_filter_range(idsBelow<TaskId>(workflow_.graph.vertexCount()),
                                [&](TaskId vertex) { return jobs_.jobOf(vertex) == vertex; });
    for (const TaskId vertex : vertices) {
      if (workflow_.graph.isBarrier(vertex))
        print(out, "\nJOB {} {} NOOP\n", nodeName(vertex), submitFileOf(TaskId(0)));
      else
        writeNode(vertex, priorities[vertex], out);
    }
    out << '\n';
    for (const TaskId vertex : vertices) {
      if (jobs_.parents(vertex).empty())
        continue;
      out << "PARENT";
      for (const TaskId parent : jobs_.parents(vertex))
        out << ' ' << nodeName(parent);
      out << " CHILD " << nodeName(vertex) << '\n';
    }
    print(out, R"(
# These skip what is up to date, move the files, and keep the record of what is done.
SCRIPT PRE ALL_NODES {0} before $JOB $RETRY
PRE_SKIP ALL_NODES 99
SCRIPT POST ALL_NODES {0} after $JOB $RETRY $RETURN $JOBID
)",
          scriptCommand());
  }

private:
  std::string nodeName(TaskId vertex) const {
    return dagNodeName(workflow_.graph.isBarrier(vertex) ? "barrier" : workflow_.tasks[vertex].name,
                       vertex.index());
  }

  std::string pathOf(llvm::StringRef name) const {
    return fmt::format("{0}{1}/{2}{0}", quote_, folder_.path(), name);
  }

  /// A SCRIPT line is split at every space, whatever the quotes. For `env -S`, `\_` is one.
  std::string scriptCommand() const {
    const std::string path = pathOf("rslc-engine.sh");
    return quote_.empty() ? path : "/usr/bin/env -Sbash\\_" + llvm::join(llvm::split(path, ' '), "\\_");
  }

  llvm::StringRef submitFileOf(TaskId task) {
    llvm::StringRef& name =
        byClassAndNode_[{workflow_.tasks[task].taskClass.index(), planned_.plan.tasks[task].node.index()}];
    if (name.empty()) {
      const std::string text = submitFileFor(planned_, task, folder_.path());
      const auto [entry, isNew] = byText_.try_emplace(text);
      if (isNew) {
        const std::string file =
            fmt::format("{}-{}.sub", safeName(familyName(workflow_.tasks[task].name)), byText_.size() - 1);
        folder_.write(file, [&](llvm::raw_ostream& out) { out << text; });
        entry->second = pathOf(file);
      }
      name = entry->second;
    }
    return name;
  }

  void writeNode(TaskId job, uint32_t priority, llvm::raw_ostream& out) {
    const std::string name = nodeName(job);
    const uint32_t retries = workflow_.classOf(job).retries;
    out << "\nJOB " << name << ' ' << submitFileOf(job) << "\nVARS " << name << " rsl_job=\"" << job.index()
        << "\" rsl_log=\"" << taskKey(workflow_.tasks[job].name)
        << (jobs_.members(job).size() > 1 ? ".job\"" : "\"") << (retries > 0 ? " rsl_retry=\"$(RETRY)\"" : "")
        << "\nPRIORITY " << name << ' ' << priority << '\n';
    if (retries > 0)
      out << "RETRY " << name << ' ' << retries << '\n';
  }

  const PlannedWorkflow& planned_;
  const Workflow& workflow_;
  const Jobs& jobs_;
  OutputFolder& folder_;
  llvm::StringRef quote_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, llvm::StringRef> byClassAndNode_;
  llvm::StringMap<std::string> byText_;
};

/// Why a sandbox cannot hold this file where the task expects it; empty if it can.
llvm::StringRef whyNotInSandbox(llvm::StringRef path) {
  const llvm::StringRef top = path.split('/').first;
  if (top == "..")
    return "it leads out of the working directory";
  if (top == ".")
    return "it is the working directory itself";
  return top == "rslc-in" || top == "rslc-out" ? "the job needs that name for itself" : "";
}

void checkFiles(const Workflow& workflow, Diagnostics& diagnostics) {
  for (const TaskId task : workflow.tasks.ids()) {
    auto check = [&](FileId file) {
      const llvm::StringRef path = workflow.files[file].path;
      if (const llvm::StringRef reason = whyNotInSandbox(path); !reason.empty())
        diagnostics
            .report(Code::CannotEmit, workflow.tasks[task].origin,
                    "HTCondor cannot transfer \"{}\" for '{}': {}", path, workflow.tasks[task].name, reason)
            .help("use another path; an absolute one is taken to be on a shared file system");
    };
    llvm::for_each(workflow.inputs[task], check);
    for (const Output& output : workflow.outputs[task])
      check(output.file);
  }
}

} // namespace

void emitHTCondor(const PlannedWorkflow& planned, OutputFolder& folder) {
  Diagnostics& diagnostics = planned.compilation.diagnostics;
  const llvm::StringRef path = folder.path();
  if (path.find_first_of("\"'$,;=\\") != llvm::StringRef::npos || path.starts_with('#') ||
      path.starts_with('-') || !whyNotSubmitValue(path).empty()) {
    diagnostics.report(Code::CannotEmit, {}, "DAGMan cannot name the folder '{}'", path)
        .help("choose one without quotes, backslashes or any of $ , ; =");
    return;
  }
  if (planned.workflow.tasks.empty()) {
    diagnostics.report(Code::CannotEmit, planned.workflow.origin,
                       "'{}' has no tasks, and DAGMan takes no empty DAG", planned.workflow.name);
    return;
  }
  checkFiles(planned.workflow, diagnostics);
  const Jobs jobs(planned);
  writeTaskScripts(planned, jobs, folder);
  writeRuntimeScript("htcondor/engine.sh", folder);
  writeRuntimeScript("htcondor/sandbox.sh", folder);
  folder.write(safeName(planned.workflow.name) + ".dag",
               [&](llvm::raw_ostream& out) { DagWriter(planned, jobs, folder).write(out); });
}

} // namespace rsl
