#pragma once

#include "ir/model/staging.h"
#include "passes/eligibility.h"
#include "planner/schedule/aim.h"

namespace rsl {

/// A workflow on a pool as dense tables, so that no strategy evaluates an expression. A "site" is a class
/// of nodes.
using SiteId = NodeClassId;

class SchedulingProblem {
public:
  SchedulingProblem(const Workflow& workflow, const Network& network, const Eligibility& eligibility);

  /// At first the workflow's own.
  const Aim& aim() const { return aim_; }
  SchedulingProblem aimedAt(Aim aim) const {
    SchedulingProblem problem = *this;
    problem.aim_ = aim;
    return problem;
  }

  const Workflow& workflow() const { return workflow_; }
  const Network& network() const { return network_; }
  const TaskGraph& graph() const { return workflow_.graph; }
  const Eligibility& eligibility() const { return eligibility_; }
  size_t taskCount() const { return workflow_.tasks.size(); }
  const IdVector<SiteId, NodeClass>& sites() const { return eligibility_.nodeClasses(); }
  const Node& node(SiteId site) const { return *sites()[site].node; }
  const Demand& demand(TaskId task) const { return workflow_.classOf(task).demand(); }

  /// The sites where the task can run, and from which its data has somewhere to go.
  llvm::ArrayRef<SiteId> options(TaskId task) const { return optionLists_[optionListOf_[task]]; }
  /// A task that has no option, which proves that there is no plan.
  TaskId strandedTask() const { return stranded_; }

  double runtime(TaskId task, SiteId site) const {
    return eligibility_.fit(workflow_.tasks[task].taskClass, site).runtime(workflow_.tasks[task].work);
  }
  /// All that does not depend on where other tasks are: the run, and data from and to outside.
  double ownCost(TaskId task, SiteId site) const;
  Transfer stageIn(TaskId task, SiteId site) const {
    return isStaged_[task] ? rsl::stageIn(workflow_, network_, task, node(site).zone) : Transfer();
  }
  Transfer stageOut(TaskId task, SiteId site) const {
    return isStaged_[task] ? rsl::stageOut(workflow_, network_, task, node(site).zone) : Transfer();
  }

  /// An edge with no bytes may have a barrier, and so no site, at either end.
  Transfer transfer(SiteId from, SiteId to, double bytes) const {
    if (bytes <= 0 || from == to || network_.isFlat())
      return {};
    return route(from, to).transfer(bytes);
  }
  const Route& route(SiteId from, SiteId to) const {
    return routes_.empty() ? network_.route(node(from).zone, node(to).zone)
                           : routes_[(from.index() * sites().size()) + to.index()];
  }
  bool hasTransfers() const { return !network_.isFlat() && sites().size() > 1; }

private:
  void findOptions();
  void dropUnreachable(IdVector<TaskId, std::vector<SiteId>>& options) const;

  const Workflow& workflow_;
  const Network& network_;
  const Eligibility& eligibility_;
  Aim aim_;

  /// Between all pairs of sites, unless there are too many.
  std::vector<Route> routes_;
  IdVector<TaskId, uint8_t> isStaged_;
  using OptionListId = Id<struct OptionListTag>;
  IdLists<OptionListId, SiteId> optionLists_;
  IdVector<TaskId, OptionListId> optionListOf_;
  TaskId stranded_;
};

} // namespace rsl
