// WfFormat 1.5, the JSON of WfCommons.
#include "frontend/readers/trace_builder.h"
#include "ir/support/json_reader.h"

namespace rsl {
namespace {

struct Execution {
  std::optional<double> runtime;
  double cores = 1;
};

Imported readTrace(const JsonValue& root, SourceId source, Compilation& compilation) {
  const JsonValue workflow = root["workflow"];
  if (!workflow)
    root.fail("this JSON has no \"workflow\", so it is not WfFormat");
  const JsonValue specification = workflow["specification"];
  if (!specification)
    workflow.fail("this \"workflow\" has no \"specification\"; rslc reads WfFormat 1.5");

  llvm::DenseMap<llvm::StringRef, double> sizes;
  for (const JsonValue& file : specification["files"].elements())
    sizes[file.required("id").string()] = file["sizeInBytes"].optionalNumber().value_or(0);
  llvm::DenseMap<llvm::StringRef, Execution> executions;
  for (const JsonValue& task : workflow["execution"]["tasks"].elements())
    executions[task.required("id").string()] = {task["runtimeInSeconds"].optionalNumber(),
                                                task["coreCount"].optionalNumber().value_or(1)};

  TraceBuilder trace(source, root["name"] ? root["name"].string() : "", compilation);
  for (const JsonValue& task : specification.required("tasks").elements()) {
    const JsonValue id = task.required("id");
    const Execution execution = executions.lookup(id.string());
    trace.task(id.string(), id.range(), execution.runtime, execution.cores);
    for (const JsonValue& file : task["inputFiles"].elements())
      trace.reads(file.string(), sizes.lookup(file.string()));
    for (const JsonValue& file : task["outputFiles"].elements())
      trace.writes(file.string(), sizes.lookup(file.string()));
    for (const JsonValue& parent : task["parents"].elements())
      trace.depends(parent.string(), id.string(), parent.range());
  }
  return trace.finish();
}

Imported readWfFormat(SourceId source, Compilation& compilation) {
  Imported imported;
  readJson(source, compilation.sources, compilation.diagnostics,
           [&](const JsonValue& root) { imported = readTrace(root, source, compilation); });
  return imported;
}

} // namespace

const Format WfFormat{"WfFormat", [](llvm::StringRef text) { return text.ltrim().starts_with('{'); },
                      readWfFormat};

} // namespace rsl
