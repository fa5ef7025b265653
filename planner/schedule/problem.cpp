#include "planner/schedule/problem.h"

namespace rsl {

SchedulingProblem::SchedulingProblem(const Workflow& workflow, const Network& network,
                                     const Eligibility& eligibility)
    : workflow_(workflow), network_(network), eligibility_(eligibility),
      aim_{workflow.deadline, workflow.budget}, isStaged_(workflow.tasks.size()) {
  constexpr size_t MostSitesTabulated = 1000;
  if (hasTransfers() && sites().size() <= MostSitesTabulated)
    for (const NodeClass& from : sites())
      for (const NodeClass& to : sites())
        routes_.push_back(network.route(from.node->zone, to.node->zone));

  auto comesFromOutside = [&](FileId id) {
    const File& file = workflow.files[id];
    return !file.isWritten && file.size > 0 && (workflow.home || !file.replicas.empty());
  };
  auto goesHome = [&](const Output& output) {
    return workflow.home && output.size > 0 && !workflow.files[output.file].isRead;
  };
  if (!network.isFlat())
    for (const TaskId task : workflow.tasks.ids())
      isStaged_[task] = llvm::any_of(workflow.inputs[task], comesFromOutside) ||
                        llvm::any_of(workflow.outputs[task], goesHome);
  findOptions();
}

double SchedulingProblem::ownCost(TaskId task, SiteId site) const {
  const double rate = (demand(task).cpus * node(site).price) + (demand(task).gpus * node(site).gpuPrice);
  return (runtime(task, site) * rate) + stageIn(task, site).cost + stageOut(task, site).cost;
}

void SchedulingProblem::findOptions() {
  std::vector<SiteId> usable;
  auto findUsable = [&](TaskId id) {
    const Task& task = workflow_.tasks[id];
    usable.clear();
    llvm::copy_if(eligibility_.admitting(task.taskClass), std::back_inserter(usable), [&](SiteId site) {
      return eligibility_.runtime(task, site) + stageIn(id, site).time + stageOut(id, site).time < Unlimited;
    });
  };

  IdVector<TaskId, std::vector<SiteId>> pruned;
  if (llvm::any_of(routes_, [](const Route& route) { return !route.exists || route.bandwidth <= 0; })) {
    for (const TaskId task : workflow_.tasks.ids()) {
      findUsable(task);
      pruned.add(usable);
    }
    dropUnreachable(pruned);
  }

  // Tasks of one class nearly always have the same options, and then share the list.
  IdVector<TaskClassId, OptionListId> lastOfClass(workflow_.classes.size());
  for (const TaskId task : workflow_.tasks.ids()) {
    if (pruned.empty())
      findUsable(task);
    else
      usable = pruned[task];
    OptionListId& list = lastOfClass[workflow_.tasks[task].taskClass];
    if (!list || optionLists_[list] != llvm::ArrayRef(usable)) {
      list = OptionListId(optionLists_.size());
      optionLists_.add(usable);
    }
    optionListOf_.add(list);
    if (usable.empty() && !stranded_)
      stranded_ = task;
  }
}

/// Drops each option from which a parent's or a child's options are all out of reach, until none is left.
void SchedulingProblem::dropUnreachable(IdVector<TaskId, std::vector<SiteId>>& options) const {
  auto prune = [&](TaskId task) {
    auto isCutOff = [&](SiteId site) {
      auto lacksRoute = [&](const Edge& edge, bool isParent) {
        return edge.bytes > 0 && llvm::all_of(options[edge.other], [&](SiteId other) {
                 return transfer(isParent ? other : site, isParent ? site : other, edge.bytes).time ==
                        Unlimited;
               });
      };
      return llvm::any_of(graph().parents(task), [&](const Edge& edge) { return lacksRoute(edge, true); }) ||
             llvm::any_of(graph().children(task), [&](const Edge& edge) { return lacksRoute(edge, false); });
    };
    return !graph().isBarrier(task) && std::erase_if(options[task], isCutOff) > 0;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const TaskId task : llvm::concat<const TaskId>(llvm::reverse(graph().order()), graph().order())) {
      if (!prune(task))
        continue;
      if (options[task].empty())
        return;
      changed = true;
    }
  }
}

} // namespace rsl
