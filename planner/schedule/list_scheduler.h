// List scheduling with insertion: tasks are taken in some order, and each goes into the first room at a site.
// Strategies differ in the order and in the choice of site.
#pragma once

#include "planner/schedule/problem.h"
#include "planner/schedule/timeline.h"

namespace rsl {

/// A task's place. Machines are counted within the site.
struct Booking {
  SiteId site;
  uint32_t machine = 0;
  double start = 0;
  double finish = 0;
};

struct Schedule {
  /// For barriers too, which have no site.
  IdVector<TaskId, Booking> bookings;
  double makespan = 0;
  double cost = 0;
  /// Empty if no tasks are joined.
  IdVector<TaskId, JobId> jobs;
};

/// What it would mean to put the current task at one site.
struct Offer {
  Booking booking;
  /// When its results are home too.
  double done = 0;
  /// With the transfers to it.
  double cost = 0;
};

class ListScheduler {
public:
  explicit ListScheduler(const SchedulingProblem& problem);

  /// All the task's parents must be booked. Nothing if the data of one cannot get there.
  std::optional<Offer> offer(TaskId task, SiteId site) const;
  void book(TaskId task, const Offer& offer);

  /// The offer that `rank` gives the lowest value, the first on a tie.
  template <typename Rank>
  std::optional<Offer> bestOffer(TaskId task, llvm::ArrayRef<SiteId> sites, Rank rank) const {
    std::optional<Offer> best;
    for (const SiteId site : sites)
      if (const std::optional<Offer> next = offer(task, site); next && (!best || rank(*next) < rank(*best)))
        best = next;
    return best;
  }

  /// Books each task of `order` as `choose` says, and hands over the schedule.
  /// Gives nothing if that finds no place for one.
  std::optional<Schedule> run(llvm::ArrayRef<TaskId> order,
                              llvm::function_ref<std::optional<Offer>(TaskId)> choose);

  const Schedule& schedule() const { return schedule_; }

private:
  const SchedulingProblem& problem_;
  IdVector<SiteId, Timeline> timelines_;
  Schedule schedule_;
};

/// Sooner done is better, and then cheaper.
inline std::pair<double, double> byFinish(const Offer& offer) { return {offer.done, offer.cost}; }

/// Books each task at its site in `sites`.
std::optional<Schedule> scheduleAssignment(const SchedulingProblem& problem, llvm::ArrayRef<TaskId> order,
                                           const IdVector<TaskId, SiteId>& sites);

} // namespace rsl
