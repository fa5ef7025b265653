#include "planner/schedule/list_scheduler.h"

namespace rsl {

ListScheduler::ListScheduler(const SchedulingProblem& problem)
    : problem_(problem), shared_(problem),
      schedule_{IdVector<TaskId, Allocation>(problem.graph().vertexCount()),
                problem.fixedTime(),
                problem.fixedCost(),
                {}} {
  timelines_.reserve(problem.sites().size());
  for (const SiteId site : problem.sites().ids())
    timelines_.add(Timeline(problem, site));
}

std::optional<Insertion> ListScheduler::tryInsertion(TaskId task, SiteId site,
                                                     std::optional<uint32_t> machine) const {
  const auto [ready, cost] = arrivalAt(
      site, problem_.graph().parents(task), {problem_.stageIn(task, site).time, problem_.ownCost(task, site)},
      problem_, [&](TaskId parent) {
        return std::pair(schedule_.allocations[parent].site, schedule_.allocations[parent].finish);
      });
  if (ready == Unlimited)
    return std::nullopt;
  const double runtime = problem_.runtime(task, site);
  const ResourceVector needed = problem_.needs(task);
  const Timeline::Slot slot =
      shared_.earliest(problem_.holds(task), ready + problem_.wait(task, site), runtime, [&](double from) {
        return machine ? timelines_[site].earliestOn(*machine, needed, from, runtime)
                       : timelines_[site].earliest(needed, from, runtime);
      });
  const double finish = slot.start + runtime;
  return Insertion{
      {site, slot.machine, slot.start, finish}, finish + problem_.stageOut(task, site).time, cost};
}

void ListScheduler::insert(TaskId task, const Insertion& insertion) {
  const Allocation& allocation = schedule_.allocations[task] = insertion.allocation;
  const double runtime = problem_.runtime(task, allocation.site);
  timelines_[allocation.site].reserve(problem_.needs(task), {allocation.start, allocation.machine}, runtime);
  shared_.reserve(problem_.holds(task), allocation.start, runtime);
  schedule_.makespan = std::max(schedule_.makespan, insertion.done);
  schedule_.cost += insertion.cost;
}

std::optional<Schedule> ListScheduler::run(llvm::ArrayRef<TaskId> order,
                                           llvm::function_ref<std::optional<Insertion>(TaskId)> choose) {
  for (const TaskId vertex : order) {
    if (problem_.graph().isBarrier(vertex)) {
      Allocation& barrier = schedule_.allocations[vertex];
      for (const Edge& parent : problem_.graph().parents(vertex))
        barrier.start = barrier.finish = std::max(barrier.finish, schedule_.allocations[parent.other].finish);
    } else if (const std::optional<Insertion> chosen = choose(vertex)) {
      insert(vertex, *chosen);
    } else {
      return std::nullopt;
    }
  }
  return std::move(schedule_);
}

std::vector<TaskId> orderByStart(const TaskGraph& graph, const Schedule& schedule) {
  std::vector<TaskId> order = graph.order();
  std::ranges::stable_sort(order, {}, [&](TaskId vertex) { return schedule.allocations[vertex].start; });
  return order;
}

std::optional<Schedule> scheduleAssignment(const SchedulingProblem& problem, llvm::ArrayRef<TaskId> order,
                                           const IdVector<TaskId, SiteId>& sites) {
  ListScheduler scheduler(problem);
  return scheduler.run(order, [&](TaskId task) { return scheduler.tryInsertion(task, sites[task]); });
}

} // namespace rsl
