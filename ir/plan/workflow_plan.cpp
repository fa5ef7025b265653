#include "ir/plan/workflow_plan.h"

#include "ir/plan/temporary_data.h"
#include "ir/support/json.h"

namespace rsl {

WorkflowLimits limitsOf(const Workflow& workflow, const Progress& progress) {
  const bool hasPassed = progress.elapsed > 0 && progress.elapsed >= workflow.deadline;
  return {hasPassed ? Unlimited : workflow.deadline - progress.elapsed,
          std::max(0.0, workflow.budget - (progress.spendsBudget ? progress.spent : 0))};
}

size_t assumedRuntimes(const WorkflowPlan& plan, const Workflow& workflow) {
  return std::min<size_t>(workflow.assumedCount, llvm::count_if(plan.placedTasks(), [&](TaskId task) {
                            return workflow.tasks[task].work == Workflow::AssumedWork;
                          }));
}

void writeWorkflowPlan(llvm::raw_ostream& out, const WorkflowPlan& plan, const Workflow& workflow,
                       const Pool& pool, llvm::StringRef currency) {
  writePlanHeader(out, plan.header);
  print(out, "  \"objective\": \"{}\",\n  \"deadline\": {},\n  \"budget\": {},\n",
        plan.limits.objective() == Objective::Cost ? "cost" : "makespan", jsonReal(plan.limits.deadline),
        jsonReal(plan.limits.budget));
  if (const double peak = peakTemporaryBytes(plan, workflow); peak > 0)
    print(out, "  \"peak_temporary_bytes\": {},\n", jsonReal(peak));
  print(out, "  \"makespan\": {},\n  \"cost\": {},\n  \"currency\": {},\n  \"assumed_runtimes\": {},\n",
        jsonReal(plan.makespan), jsonReal(plan.cost), currency.empty() ? "null" : jsonString(currency),
        assumedRuntimes(plan, workflow));
  for (const auto [index, point] : llvm::enumerate(plan.tradeoff))
    print(out, R"({}    {{"deadline": {}, "makespan": {}, "cost": {}, "bound": {}}}{})",
          index == 0 ? "  \"tradeoff\": [\n" : "", jsonReal(point.deadline), jsonReal(point.makespan),
          jsonReal(point.cost), jsonReal(point.bound),
          index + 1 == plan.tradeoff.size() ? "\n  ],\n" : ",\n");
  out << "  \"tasks\": [";
  bool isFirst = true;
  for (const TaskId task : plan.placedTasks()) {
    const Placement& placed = plan.tasks[task];
    print(out, R"({}    {{"name": {}, "node": {}, "machine": {}, "start": {}, "finish": {})",
          std::exchange(isFirst, false) ? "\n" : ",\n", jsonString(workflow.tasks[task].name),
          jsonString(pool.nodes()[placed.node].name), placed.machine, jsonReal(placed.start),
          jsonReal(placed.finish));
    if (placed.job)
      print(out, R"(, "job": {})", placed.job.index());
    out << '}';
  }
  out << (isFirst ? "]\n}\n" : "\n  ]\n}\n");
}

WorkflowPlan readWorkflowPlan(const JsonValue& root, const Workflow& workflow, const Pool& pool,
                              Diagnostics& diagnostics) {
  WorkflowPlan plan;
  plan.header = readPlanHeader(root);
  plan.makespan = root.required("makespan").number();
  plan.cost = root.required("cost").number();
  plan.tasks.resize(workflow.tasks.size());
  plan.origins = {root["makespan"].range(), root["cost"].range(),
                  (root["bound"] ? root["bound"] : root).range(), root.required("tasks").range(),
                  IdVector<TaskId, SourceRange>(workflow.tasks.size())};

  for (const JsonValue& point : root["tradeoff"].elements())
    plan.tradeoff.push_back({point.required("deadline").number(), point.required("makespan").number(),
                             point.required("cost").number(), point.required("bound").number()});

  llvm::DenseMap<llvm::StringRef, TaskId> ids(workflow.tasks.size());
  for (const TaskId task : workflow.tasks.ids())
    ids[workflow.tasks[task].name] = task;
  for (const JsonValue& entry : root["tasks"].elements()) {
    const JsonValue name = entry.required("name");
    const JsonValue nodeName = entry.required("node");
    const TaskId task = ids.lookup(name.string());
    const NodeId node = pool.findNode(nodeName.string());
    if (!task) {
      diagnostics.report(Code::InvalidPlan, name.range(), "the workflow has no task '{}'", name.string());
    } else if (!node) {
      diagnostics.report(Code::InvalidPlan, nodeName.range(), "the program has no node '{}'",
                         nodeName.string());
    } else if (plan.tasks[task].node) {
      diagnostics.report(Code::InvalidPlan, name.range(), "'{}' is in the plan twice", name.string())
          .note(plan.origins.tasks[task], "the first is here");
    } else {
      plan.tasks[task] = {node, entry.required("machine").index(), entry.required("start").number(),
                          entry.required("finish").number(),
                          entry["job"] ? JobId(entry["job"].index()) : JobId()};
      plan.origins.tasks[task] = name.range();
    }
  }
  return plan;
}

} // namespace rsl
