#include "ir/verify/workflow_verifier.h"

#include "ir/model/admission.h"
#include "ir/model/staging.h"

#include <algorithm>

namespace rsl {
namespace {

std::string seconds(double time) { return fmt::format("{:.10g} s", time); }

class Replayer {
public:
  Replayer(const WorkflowPlan& plan, const Workflow& workflow, const Network& network,
           Compilation& compilation)
      : plan_(plan), workflow_(workflow), network_(network), nodes_(network.pool().nodes()),
        diagnostics_(compilation.diagnostics), admission_(compilation.environment, network),
        finish_(workflow.graph.vertexCount()), followsInJob_(workflow.tasks.size()) {}

  std::optional<Replay> replay() {
    checkComplete();
    if (violations_ == 0)
      llvm::for_each(workflow_.tasks.ids(), [&](TaskId task) { checkRun(task); });
    if (violations_ == 0) {
      checkJobs();
      llvm::for_each(workflow_.graph.order(), [&](TaskId vertex) { checkStart(vertex); });
      checkMachines();
    }
    return violations_ == 0 ? std::optional(replay_) : std::nullopt;
  }

private:
  template <typename... Args>
  void violation(TaskId task, fmt::format_string<Args...> format, Args&&... args) {
    constexpr size_t MostReported = 20;
    if (++violations_ <= MostReported)
      diagnostics_.report(Code::InvalidPlan,
                          plan_.origins.tasks.empty() ? SourceRange() : plan_.origins.tasks[task], "'{}' {}",
                          nameOf(task), fmt::format(format, std::forward<Args>(args)...));
  }

  llvm::StringRef nameOf(TaskId task) const { return workflow_.tasks[task].name; }
  const Node& nodeOf(TaskId task) const { return nodes_[plan_.tasks[task].node]; }

  void checkComplete() {
    std::vector<std::string> missing;
    for (const TaskId task : workflow_.tasks.ids())
      if (!plan_.tasks[task].node)
        missing.push_back(fmt::format("'{}'", nameOf(task)));
    violations_ += missing.size();
    if (!missing.empty())
      diagnostics_.report(Code::InvalidPlan, plan_.origins.taskList, "the plan leaves out {}",
                          listed(missing));
  }

  void checkRun(TaskId task) {
    const Placement& placed = plan_.tasks[task];
    const Node& node = nodeOf(task);
    const TaskClass& tasks = workflow_.classOf(task);
    const auto [known, isNew] =
        fits_.try_emplace({workflow_.tasks[task].taskClass.index(), placed.node.index()});
    if (isNew)
      known->second = admission_.fit(tasks, node);
    const Fit& fit = known->second;
    if (!fit.admitted())
      return violation(task, "cannot run on '{}': {}", node.name, describeRefusal(fit, tasks, node));
    if (placed.machine >= node.count)
      return violation(task, "is on machine {}, but '{}' has {}", placed.machine, node.name,
                       counted(node.count, "machine"));

    const double runtime = fit.runtime(workflow_.tasks[task].work);
    finish_[task] = placed.start + runtime;
    if (!nearlyEqual(placed.finish, finish_[task]))
      violation(task, "takes {} on '{}', so it finishes at {}, not {}", seconds(runtime), node.name,
                seconds(finish_[task]), seconds(placed.finish));
    else if (!atMost(runtime, node.maxRuntime))
      violation(task, "takes {}, but '{}' allows {}", seconds(runtime), node.name, seconds(node.maxRuntime));
    for (const Busy& busy : node.busy)
      if (busy.covers(placed.machine) &&
          clearlyLess(std::max(placed.start, busy.from), std::min(finish_[task], busy.to)))
        violation(task, "runs while '{}' is busy, from {} to {}", node.name, seconds(busy.from),
                  seconds(busy.to));
    replay_.cost += runtime * ((tasks.demand().cpus * node.price) + (tasks.demand().gpus * node.gpuPrice));
  }

  void checkJobs() {
    std::vector<TaskId> joined;
    llvm::copy_if(workflow_.graph.order(), std::back_inserter(joined), [&](TaskId vertex) {
      return !workflow_.graph.isBarrier(vertex) && plan_.tasks[vertex].job;
    });
    std::ranges::stable_sort(joined, {}, [&](TaskId task) {
      return std::tuple(plan_.tasks[task].job, plan_.tasks[task].start, finish_[task]);
    });
    TaskId first;
    for (size_t i = 0; i < joined.size(); ++i) {
      const Placement& placed = plan_.tasks[joined[i]];
      if (i == 0 || plan_.tasks[joined[i - 1]].job != placed.job) {
        first = joined[i];
        continue;
      }
      const Placement& previous = plan_.tasks[joined[i - 1]];
      followsInJob_[joined[i]] = true;
      if (previous.node != placed.node || previous.machine != placed.machine ||
          !nearlyEqual(placed.start, finish_[joined[i - 1]]))
        violation(joined[i], "is in one job with '{}', but does not follow it at once on its machine",
                  nameOf(joined[i - 1]));
      else if (!atMost(finish_[joined[i]] - plan_.tasks[first].start, nodeOf(first).maxRuntime))
        violation(joined[i], "makes its job longer than '{}' allows", nodeOf(first).name);
    }
  }

  void checkStart(TaskId vertex) {
    const TaskGraph& graph = workflow_.graph;
    if (graph.isBarrier(vertex)) {
      for (const Edge& parent : graph.parents(vertex))
        finish_[vertex] = std::max(finish_[vertex], finish_[parent.other]);
      return;
    }
    const Node& node = nodeOf(vertex);
    const Transfer in = stageIn(workflow_, network_, vertex, node.zone);
    const Transfer out = stageOut(workflow_, network_, vertex, node.zone);
    replay_.cost += in.cost + out.cost;
    replay_.makespan = std::max(replay_.makespan, finish_[vertex] + out.time);

    double ready = in.time;
    TaskId latest;
    for (const Edge& parent : graph.parents(vertex)) {
      const Transfer transfer = parent.bytes > 0
                                    ? network_.transfer(nodeOf(parent.other).zone, node.zone, parent.bytes)
                                    : Transfer();
      replay_.cost += transfer.cost;
      if (finish_[parent.other] + transfer.time > ready) {
        ready = finish_[parent.other] + transfer.time;
        latest = parent.other;
      }
    }
    const double earliest = ready + (followsInJob_[vertex] ? 0 : node.wait);
    if (earliest == Unlimited || out.time == Unlimited)
      violation(vertex, "is on '{}', and there is no route for its data", node.name);
    else if (!atMost(earliest, plan_.tasks[vertex].start))
      violation(vertex, "starts at {}, but cannot before {}{}", seconds(plan_.tasks[vertex].start),
                seconds(earliest),
                latest && !graph.isBarrier(latest) ? fmt::format(", as it waits for '{}'", nameOf(latest))
                                                   : "");
  }

  void checkMachines() {
    struct Run {
      uint64_t machine;
      double start;
      TaskId task;
    };
    std::vector<Run> runs;
    for (const TaskId task : workflow_.tasks.ids()) {
      const Placement& placed = plan_.tasks[task];
      if (!nodeOf(task).isAnywhere && clearlyLess(placed.start, finish_[task]))
        runs.push_back({(uint64_t{placed.node.index()} << 32) | placed.machine, placed.start, task});
    }
    llvm::sort(runs, [](const Run& a, const Run& b) {
      return std::tie(a.machine, a.start, a.task) < std::tie(b.machine, b.start, b.task);
    });

    // Each machine's tasks are swept by start, with those still running in a heap by finish.
    std::vector<TaskId> running;
    Demand held;
    auto finishesLater = [&](TaskId a, TaskId b) { return finish_[a] > finish_[b]; };
    for (size_t i = 0; i < runs.size(); ++i) {
      if (i == 0 || runs[i].machine != runs[i - 1].machine)
        running.clear();
      while (!running.empty() && atMost(finish_[running.front()], runs[i].start)) {
        hold(held, running.front(), -1);
        std::ranges::pop_heap(running, finishesLater);
        running.pop_back();
      }
      if (running.empty())
        held = {.cpus = 0};
      hold(held, runs[i].task, 1);
      running.push_back(runs[i].task);
      std::ranges::push_heap(running, finishesLater);
      checkHeld(held, runs[i].task);
    }
  }

  void hold(Demand& held, TaskId task, double sign) const {
    const Demand& demand = workflow_.classOf(task).demand();
    held.cpus += sign * demand.cpus;
    held.memory += sign * demand.memory;
    held.gpus += sign * demand.gpus;
  }

  void checkHeld(const Demand& held, TaskId task) {
    const Node& node = nodeOf(task);
    auto over = [&](const std::string& needed, const std::string& present) {
      violation(task, "starts at {} on machine {} of '{}', which then needs {} and has {}",
                seconds(plan_.tasks[task].start), plan_.tasks[task].machine, node.name, needed, present);
    };
    if (!atMost(held.cpus, node.cpus))
      over(fmt::format("{:g} cores", held.cpus), shortestText(node.cpus));
    else if (!atMost(held.memory, node.memory))
      over(formatBytes(held.memory) + " of memory", formatBytes(node.memory));
    else if (!atMost(held.gpus, node.gpus))
      over(fmt::format("{:g} GPUs", held.gpus), shortestText(node.gpus));
  }

  const WorkflowPlan& plan_;
  const Workflow& workflow_;
  const Network& network_;
  const IdVector<NodeId, Node>& nodes_;
  Diagnostics& diagnostics_;
  Admission admission_;

  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Fit> fits_;
  IdVector<TaskId, double> finish_;
  IdVector<TaskId, bool> followsInJob_;
  Replay replay_;
  size_t violations_ = 0;
};

} // namespace

std::optional<Replay> replayWorkflow(const WorkflowPlan& plan, const Workflow& workflow,
                                     const Network& network, Compilation& compilation) {
  return Replayer(plan, workflow, network, compilation).replay();
}

bool checkFigures(const WorkflowPlan& plan, const Replay& replay, const Workflow& workflow,
                  Diagnostics& diagnostics) {
  const size_t errors = diagnostics.errorCount();
  if (!nearlyEqual(plan.makespan, replay.makespan))
    diagnostics.report(Code::InvalidPlan, plan.origins.makespan, "the makespan is {}, not {}",
                       seconds(replay.makespan), seconds(plan.makespan));
  else if (!atMost(replay.makespan, workflow.deadline))
    diagnostics.report(Code::InvalidPlan, plan.origins.makespan, "the plan takes {}, and the deadline is {}",
                       seconds(replay.makespan), seconds(workflow.deadline));
  if (!nearlyEqual(plan.cost, replay.cost))
    diagnostics.report(Code::InvalidPlan, plan.origins.cost, "the cost is {:.10g}, not {:.10g}", replay.cost,
                       plan.cost);
  else if (!atMost(replay.cost, workflow.budget))
    diagnostics.report(Code::InvalidPlan, plan.origins.cost,
                       "the plan costs {:.10g}, and the budget is {:.10g}", replay.cost, workflow.budget);
  // A replay cannot confirm these claims, but it may contradict them.
  const double value = objectiveOf(workflow) == Objective::Cost ? replay.cost : replay.makespan;
  const PlanHeader& header = plan.header;
  if (diagnostics.errorCount() == errors && header.bound &&
      (header.optimal ? !nearlyEqual(*header.bound, value) : clearlyLess(value, *header.bound)))
    diagnostics
        .report(Code::StalePlan, plan.origins.bound, "the bound of {:.10g} does not fit {} plan of {:.10g}",
                *header.bound, header.optimal ? "an optimal" : "a", value)
        .help("plan again to get a true one");
  return diagnostics.errorCount() == errors;
}

} // namespace rsl
