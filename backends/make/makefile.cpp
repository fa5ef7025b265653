// Make only orders the tasks and runs them side by side. Its targets are not the users' files, whose names it
// could not spell; the script decides whether a task is up to date.
#include "backends/shell/task_scripts.h"
#include "ir/expr/interpolation.h"

namespace rsl {
namespace {

/// A shell word as a recipe spells it.
std::string forRecipe(llvm::StringRef word) {
  std::string text;
  for (const char c : word)
    text.append(c == '$' ? 2 : 1, c);
  return text;
}

void writeMakefile(const PlannedWorkflow& planned, llvm::StringRef folder, llvm::raw_ostream& out) {
  const TaskGraph& graph = planned.workflow.graph;
  print(out, "# {}. Start it from the working directory, with make -f and this file's path.\n",
        GeneratedMark);
  print(out,
        "MAKEFLAGS += --no-builtin-rules\n.SUFFIXES:\n\ndefine run\n@bash {}{}/rslc-tasks-$(1).sh local "
        "$(2)\nendef\n\n",
        folder.starts_with('/') ? "" : "./", forRecipe(shellWord(folder)));

  // Make starts what is ready in this order.
  out << ".PHONY: all\nall:";
  for (const auto [position, task] : llvm::enumerate(tasksByStart(planned.plan)))
    print(out, "{} task-{}", position % 10 == 0 ? " \\\n " : "", task.index());
  out << "\n\t@:\n";

  for (const TaskId vertex : idsBelow<TaskId>(graph.vertexCount())) {
    print(out, "\n# {0}\n.PHONY: task-{1}\ntask-{1}:",
          graph.isBarrier(vertex) ? "A barrier" : safeName(planned.workflow.tasks[vertex].name),
          vertex.index());
    for (const TaskId parent : planned.parents[vertex])
      print(out, " task-{}", parent.index());
    out << '\n';
    if (!graph.isBarrier(vertex))
      print(out, "\t$(call run,{},{})\n", scriptOf(vertex), vertex.index());
  }
}

} // namespace

void emitMake(const PlannedWorkflow& planned, OutputFolder& folder) {
  if (llvm::StringRef(folder.path()).contains('\n')) {
    planned.compilation.diagnostics.report(
        Code::CannotEmit, {}, "Make cannot name the folder '{}', as it has a newline", folder.path());
    return;
  }
  writeTaskScripts(planned, folder);
  folder.write("Makefile", [&](llvm::raw_ostream& out) { writeMakefile(planned, folder.path(), out); });
}

} // namespace rsl
