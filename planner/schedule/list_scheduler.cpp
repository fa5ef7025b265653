#include "planner/schedule/list_scheduler.h"

namespace rsl {

ListScheduler::ListScheduler(const SchedulingProblem& problem) : problem_(problem) {
  for (const NodeClass& site : problem.sites())
    timelines_.add(Timeline(site, Timeline::patienceFor(problem.taskCount())));
  schedule_.bookings.resize(problem.graph().vertexCount());
}

std::optional<Offer> ListScheduler::offer(TaskId task, SiteId site) const {
  double ready = problem_.stageIn(task, site).time;
  double cost = problem_.ownCost(task, site);
  for (const Edge& edge : problem_.graph().parents(task)) {
    const Booking& parent = schedule_.bookings[edge.other];
    const Transfer transfer = problem_.transfer(parent.site, site, edge.bytes);
    ready = std::max(ready, parent.finish + transfer.time);
    cost += transfer.cost;
  }
  if (ready == Unlimited)
    return std::nullopt;
  const double runtime = problem_.runtime(task, site);
  const Timeline::Slot slot =
      timelines_[site].earliest(problem_.demand(task), ready + problem_.node(site).wait, runtime);
  const double finish = slot.start + runtime;
  return Offer{{site, slot.machine, slot.start, finish}, finish + problem_.stageOut(task, site).time, cost};
}

void ListScheduler::book(TaskId task, const Offer& offer) {
  const Booking& booking = schedule_.bookings[task] = offer.booking;
  timelines_[booking.site].reserve(problem_.demand(task), {booking.start, booking.machine},
                                   problem_.runtime(task, booking.site));
  schedule_.makespan = std::max(schedule_.makespan, offer.done);
  schedule_.cost += offer.cost;
}

std::optional<Schedule> ListScheduler::run(llvm::ArrayRef<TaskId> order,
                                           llvm::function_ref<std::optional<Offer>(TaskId)> choose) {
  for (const TaskId vertex : order) {
    if (problem_.graph().isBarrier(vertex)) {
      Booking& barrier = schedule_.bookings[vertex];
      for (const Edge& parent : problem_.graph().parents(vertex))
        barrier.start = barrier.finish = std::max(barrier.finish, schedule_.bookings[parent.other].finish);
    } else if (const std::optional<Offer> chosen = choose(vertex)) {
      book(vertex, *chosen);
    } else {
      return std::nullopt;
    }
  }
  return std::move(schedule_);
}

std::optional<Schedule> scheduleAssignment(const SchedulingProblem& problem, llvm::ArrayRef<TaskId> order,
                                           const IdVector<TaskId, SiteId>& sites) {
  ListScheduler scheduler(problem);
  return scheduler.run(order, [&](TaskId task) { return scheduler.offer(task, sites[task]); });
}

} // namespace rsl
