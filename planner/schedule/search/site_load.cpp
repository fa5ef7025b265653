#include "planner/schedule/search/site_load.h"

namespace rsl {
namespace {

/// How many tasks of any admitted class a machine holds; nothing if that depends on the class.
std::optional<double> tasksPerMachine(const SchedulingProblem& problem, SiteId site) {
  const Node& node = problem.node(site);
  std::optional<double> common;
  for (const TaskClassId tasks : problem.workflow().classes.ids()) {
    const Demand& demand = problem.workflow().classes[tasks].demand();
    const double count = likeTasksPerMachine(demand, node);
    if (problem.eligibility().fit(tasks, site).admitted() &&
        std::exchange(common, count).value_or(count) != count)
      return std::nullopt;
  }
  return common;
}

} // namespace

double likeTasksPerMachine(const Demand& demand, const Node& node) {
  auto count = [](double capacity, double need) {
    return need > 0 ? std::floor(capacity / need * (1 + 1e-13)) : Unlimited;
  };
  return std::min(
      {count(node.cpus, demand.cpus), count(node.memory, demand.memory), count(node.gpus, demand.gpus)});
}

SiteLoad::SiteLoad(const SchedulingProblem& problem, SiteId site)
    : taskCount_(problem.taskCount()), lanes_(taskCount_) {
  const std::optional<double> perMachine = tasksPerMachine(problem, site);
  if (perMachine && problem.node(site).busy.empty())
    lanes_ = static_cast<size_t>(
        std::min(*perMachine * problem.sites()[site].machines, static_cast<double>(taskCount_)));
  else if (!problem.node(site).isAnywhere)
    timeline_.emplace(problem.sites()[site], Timeline::patienceFor(taskCount_));
}

void SiteLoad::clear() {
  freeAt_.clear();
  if (timeline_)
    timeline_->clear();
}

// The lane that was freed last wastes the least, and leaves the earlier ones for tasks that are ready
// earlier.
void SiteLoad::takeLane(double start, double finish) {
  const auto firstLater = std::ranges::upper_bound(freeAt_, start);
  const auto position = std::upper_bound(firstLater, freeAt_.end(), finish);
  if (firstLater == freeAt_.begin())
    freeAt_.insert(position, finish);
  else
    *std::move(firstLater, position, firstLater - 1) = finish;
}

} // namespace rsl
