#include "planner/schedule/problem.h"

namespace rsl {

SchedulingProblem::SchedulingProblem(const Workflow& workflow, const Network& network,
                                     const Eligibility& eligibility, const Progress& progress)
    : initial_(progress.tasks.empty() ? nullptr
                                      : std::make_shared<InitialState>(
                                            findInitialState(workflow, network, eligibility, progress))),
      workflow_(initial_ ? initial_->remaining : workflow), network_(network), eligibility_(eligibility),
      limits_(limitsOf(workflow, progress)) {
  if (initial_) {
    deliveries_ = initial_->deliveries;
    for (const TaskId task : workflow_.tasks.ids()) {
      const TaskProgress known = progress.of(initial_->original[task]);
      queued_.add(known.stage == TaskProgress::Stage::Queued ? known : TaskProgress());
    }
  }
  tabulate();
}

SchedulingProblem::SchedulingProblem(const SchedulingProblem& apart, const Clustering& clustering)
    : initial_(apart.initial_), workflow_(clustering.joined), network_(apart.network_),
      eligibility_(apart.eligibility_), limits_(apart.limits_) {
  if (initial_) {
    deliveries_ = concatenated(apart.deliveries_, clustering.members);
    // A new job has no place in a queue.
    for (const TaskId job : workflow_.tasks.ids())
      queued_.add(clustering.members[job].size() == 1 ? apart.queued_[clustering.members[job].front()]
                                                      : TaskProgress());
  }
  tabulate();
}

void SchedulingProblem::tabulate() {
  constexpr size_t MostSitesTabulated = 1000;
  if (hasTransfers() && sites().size() <= MostSitesTabulated)
    for (const NodeClass& from : sites())
      for (const NodeClass& to : sites())
        routes_.push_back(network_.route(from.node->zone, to.node->zone));

  hasHolds_ = llvm::any_of(workflow_.classes, [](const TaskClass& tasks) { return !tasks.holds.empty(); });
  for (const TaskClass& tasks : workflow_.classes)
    for (const NodeClass& site : sites())
      costRates_.push_back(costRate(tasks, *site.node, network_.pool()));
  for (const SiteId site : sites().ids())
    firstStarts_.add(runningAt(site).empty() ? node(site).wait : 0);
  for (const TaskId task : queued_.ids())
    if (const SiteId site = queued_[task].node ? eligibility_.classOf(queued_[task].node) : SiteId())
      firstStarts_[site] = std::min(firstStarts_[site], wait(task, site));

  auto comesFromOutside = [&](FileId id) {
    const File& file = workflow_.files[id];
    return !file.isWritten && file.size > 0 && (workflow_.home || !file.replicas.empty());
  };
  auto goesHome = [&](const Output& output) {
    return workflow_.home && output.size > 0 && !workflow_.files[output.file].isRead;
  };
  for (const TaskId task : workflow_.tasks.ids())
    isStaged_.add((initial_ && !deliveries_[task].empty()) ||
                  (!network_.isFlat() && (llvm::any_of(workflow_.inputs[task], comesFromOutside) ||
                                          llvm::any_of(workflow_.outputs[task], goesHome))));
  findOptions();
}

Transfer SchedulingProblem::findStageIn(TaskId task, SiteId site) const {
  const ZoneId zone = node(site).zone;
  Transfer total = rsl::stageIn(workflow_, network_, task, zone);
  for (const Delivery& delivery : initial_ ? deliveries_[task] : std::nullopt) {
    const Transfer transfer =
        delivery.zone ? network_.transfer(delivery.zone, zone, delivery.bytes) : Transfer();
    total = {std::max(total.time, delivery.ready + transfer.time), total.cost + transfer.cost};
  }
  // A task that stays in its queue has its data.
  return {total.time < Unlimited && staysQueued(task, site) ? 0 : total.time, total.cost};
}

double SchedulingProblem::ownCost(TaskId task, SiteId site) const {
  const double rate = costRates_[(workflow_.tasks[task].taskClass.index() * sites().size()) + site.index()];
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
