#include "planner/schedule/strategy.h"

namespace rsl {

llvm::ArrayRef<const SchedulingStrategy*> schedulingStrategies() {
  static constexpr const SchedulingStrategy* All[] = {
      &AutoScheduling,       &Heft,        &Cpop, &Peft, &Fastest, &Cheapest,
      &PartialCriticalPaths, &DeadlineMdp, &Loss, &Gain};
  return All;
}

bool meetsLimits(double makespan, double cost, const Workflow& workflow) {
  // Half the verifier's tolerance, since it adds the same numbers in another order.
  auto isWithin = [](double value, double limit) { return value <= limit + (5e-10 * std::max(1.0, limit)); };
  return isWithin(makespan, workflow.deadline) && isWithin(cost, workflow.budget);
}

bool isBetter(const Schedule& a, const Schedule& b, const Workflow& workflow) {
  if (meetsLimits(a, workflow) != meetsLimits(b, workflow))
    return meetsLimits(a, workflow);
  auto excess = [&](const Schedule& schedule) {
    constexpr double Tiny = 1e-300;
    return std::max(schedule.makespan / (workflow.deadline + Tiny), schedule.cost / (workflow.budget + Tiny));
  };
  if (!meetsLimits(a, workflow))
    return excess(a) < excess(b);

  auto measures = [&](const Schedule& schedule) {
    return objectiveOf(workflow) == Objective::Cost ? std::pair(schedule.cost, schedule.makespan)
                                                    : std::pair(schedule.makespan, schedule.cost);
  };
  const auto [first, second] = measures(a);
  const auto [otherFirst, otherSecond] = measures(b);
  constexpr double Rounding = 1e-12;
  return std::abs(first - otherFirst) > Rounding * first ? first < otherFirst
                                                         : second < otherSecond * (1 - Rounding);
}

void keepBetter(std::optional<Schedule>& best, std::optional<Schedule> candidate, const Workflow& workflow) {
  if (candidate && (!best || isBetter(*candidate, *best, workflow)))
    best = std::move(candidate);
}

} // namespace rsl
