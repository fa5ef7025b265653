#include "planner/schedule/joined_jobs.h"

#include "passes/clustering.h"

namespace rsl {
namespace {

/// Lays each job's tasks end to end. Their data moves in several parts, which is no slower than as one.
Schedule unjoined(const Schedule& ofJobs, const Clustering& clustering, const SchedulingProblem& problem) {
  Schedule schedule{IdVector<TaskId, Booking>(problem.graph().vertexCount()), 0, ofJobs.cost,
                    IdVector<TaskId, JobId>(problem.taskCount())};
  size_t jobs = 0;
  for (const TaskId job : clustering.joined.tasks.ids()) {
    const llvm::ArrayRef<TaskId> members = clustering.members[job];
    const JobId id = members.size() > 1 ? JobId(jobs++) : JobId();
    Booking booking = ofJobs.bookings[job];
    for (const TaskId task : members) {
      booking.finish = booking.start + problem.runtime(task, booking.site);
      schedule.bookings[task] = booking;
      schedule.jobs[task] = id;
      schedule.makespan =
          std::max(schedule.makespan, booking.finish + problem.stageOut(task, booking.site).time);
      booking.start = booking.finish;
    }
  }
  return schedule;
}

std::optional<Schedule> scheduleJoined(const SchedulingProblem& problem, const Clustering& clustering,
                                       const SearchOptions& options, Scheduling schedule) {
  const SchedulingProblem joined =
      SchedulingProblem(clustering.joined, problem.network(), problem.eligibility()).aimedAt(problem.aim());
  if (joined.strandedTask())
    return std::nullopt;
  const std::optional<Schedule> ofJobs = schedule(joined, {options, findBounds(joined, options)});
  return ofJobs ? std::optional(unjoined(*ofJobs, clustering, problem)) : std::nullopt;
}

} // namespace

std::optional<Schedule> scheduleWithJobs(const SchedulingProblem& problem, const SchedulingOptions& options,
                                         Scheduling schedule) {
  // A look without a search chooses how to join.
  SearchOptions quick = options;
  quick.effort = 0;
  quick.onProgress = nullptr;
  std::optional<Clustering> chosen;
  std::optional<Schedule> withJobs;
  for (const Joining joining : {Joining::Chains, Joining::Groups}) {
    if (!options.joinsTasks || options.mustStop())
      break;
    std::optional<Clustering> clustering =
        clusterShortTasks(problem.workflow(), problem.eligibility(), joining);
    if (clustering &&
        keepBetter(withJobs, scheduleJoined(problem, *clustering, quick, schedule), problem.aim()))
      chosen = std::move(clustering);
  }
  if (!chosen)
    return schedule(problem, options);

  std::optional<Schedule> best = schedule(problem, {options.part(0, 0.5), options.bounds});
  if (options.effort > 0 && !options.mustStop())
    keepBetter(withJobs, scheduleJoined(problem, *chosen, options.part(0.5, 1), schedule), problem.aim());
  keepBetter(best, std::move(withJobs), problem.aim());
  return best;
}

} // namespace rsl
