#include "planner/schedule/strategy.h"

namespace rsl {

llvm::ArrayRef<const SchedulingStrategy*> schedulingStrategies() {
  static constexpr const SchedulingStrategy* All[] = {
      &AutoScheduling,       &Heft,        &Cpop, &Peft, &Fastest, &Cheapest,
      &PartialCriticalPaths, &DeadlineMdp, &Loss, &Gain};
  return All;
}

bool isBetter(const Schedule& a, const Schedule& b, const WorkflowLimits& limits) {
  if (meetsLimits(a, limits) != meetsLimits(b, limits))
    return meetsLimits(a, limits);
  auto excess = [&](const Schedule& schedule) {
    constexpr double Tiny = 1e-300;
    return std::max(schedule.makespan / (limits.deadline + Tiny), schedule.cost / (limits.budget + Tiny));
  };
  if (!meetsLimits(a, limits))
    return excess(a) < excess(b);

  auto measures = [&](const Schedule& schedule) {
    return limits.objective() == Objective::Cost ? std::pair(schedule.cost, schedule.makespan)
                                                 : std::pair(schedule.makespan, schedule.cost);
  };
  const auto [first, second] = measures(a);
  const auto [otherFirst, otherSecond] = measures(b);
  constexpr double Rounding = 1e-12;
  return std::abs(first - otherFirst) > Rounding * first ? first < otherFirst
                                                         : second < otherSecond * (1 - Rounding);
}

bool keepBetter(std::optional<Schedule>& best, std::optional<Schedule> candidate,
                const WorkflowLimits& limits) {
  if (!candidate || (best && !isBetter(*candidate, *best, limits)))
    return false;
  best = std::move(candidate);
  return true;
}

} // namespace rsl
