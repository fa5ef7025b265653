#include "planner/schedule/tradeoff.h"

namespace rsl {
namespace {

/// A deadline that is easy to type: three digits of the unit in which it is shown.
double roundedDeadline(double seconds) {
  double unit = 1;
  while (unit < 3600 && seconds >= 600 * unit)
    unit *= 60;
  const double scale = std::pow(10, 2 - std::floor(std::log10(std::max(seconds / unit, 1e-6))));
  return std::ceil((seconds / unit * scale) - 1e-9) * unit / scale;
}

} // namespace

std::vector<TradeoffPoint> findTradeoff(const SchedulingProblem& problem, const SchedulingStrategy& strategy,
                                        const SearchOptions& options,
                                        llvm::function_ref<void(WorkflowPlan&)> replay) {
  constexpr int Steps = 9;
  constexpr double Searches = Steps + 3;
  double searched = 0;
  auto planFor = [&](double deadline, const SchedulingStrategy& by) {
    const SearchOptions part = options.part(searched / Searches, (searched + 1) / Searches);
    ++searched;
    return scheduleWorkflow(problem.withLimits({deadline}), by, part, "");
  };
  const SchedulingOutcome quickest = planFor(Unlimited, AutoScheduling);
  const SchedulingOutcome cheapest = planFor(WorkflowLimits::Distant, AutoScheduling);
  if (!quickest.hasPlan() || !cheapest.hasPlan())
    return {};
  const double first = std::max(quickest.plan.makespan, 1e-6);
  const double last = std::max(cheapest.plan.makespan, first);

  std::vector<TradeoffPoint> points;
  double previous = -1;
  for (int step = 0; step <= Steps && !options.mustStop(); ++step) {
    const double deadline =
        roundedDeadline(first * std::pow(last / first, static_cast<double>(step) / Steps));
    if (std::exchange(previous, deadline) == deadline)
      continue;
    SchedulingOutcome outcome = planFor(deadline, strategy);
    if (!outcome.hasPlan())
      continue;
    WorkflowPlan& plan = outcome.plan;
    replay(plan);
    if (points.empty() || plan.cost < points.back().cost * (1 - 1e-9))
      points.push_back(
          {deadline, plan.makespan, plan.cost, std::min(plan.cost, plan.header.bound.value_or(0))});
  }
  return points;
}

} // namespace rsl
