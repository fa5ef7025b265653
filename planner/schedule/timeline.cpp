#include "planner/schedule/timeline.h"

#include <algorithm>

namespace rsl {

Timeline::Timeline(const NodeClass& site, size_t patience)
    : site_(site), node_(*site.node), patience_(patience) {
  clear();
}

void Timeline::clear() {
  machines_.clear();
  summaries_.clear();
  // Machines that are partly busy differ from the rest, so all those are opened at once, and one more.
  uint32_t distinct = 0;
  for (const Busy& busy : node_.busy)
    distinct = std::max(distinct, busy.covers(site_.machines - 1) ? busy.first : busy.first + busy.machines);
  while (machines_.size() <= distinct)
    open();
}

void Timeline::open() {
  const auto machine = static_cast<uint32_t>(machines_.size());
  machines_.emplace_back();
  summaries_.emplace_back();
  for (const Busy& busy : node_.busy)
    if (busy.covers(machine))
      hold(machine, {busy.from, Unlimited, 0, 0}, busy.to);
  machines_.back().lastReserved = 0;
}

bool Timeline::hasRoom(const Step& step, const Demand& demand) const {
  constexpr double Rounding = 1 + 1e-12;
  return step.cpus + demand.cpus <= node_.cpus * Rounding && step.cpus < Unlimited &&
         step.memory + demand.memory <= node_.memory * Rounding &&
         step.gpus + demand.gpus <= node_.gpus * Rounding;
}

double Timeline::earliestOn(const Machine& machine, const Demand& demand, double ready, double duration,
                            double toBeat) const {
  const llvm::ArrayRef<Step> steps = machine.steps;
  auto stepAt = [&](double time) { return std::ranges::upper_bound(steps, time, {}, &Step::time) - 1; };
  double start = ready;
  size_t refusals = 0;
  for (const Step* step = stepAt(start);
       step + 1 != steps.end() && step->time < start + duration && start < toBeat;) {
    if (hasRoom(*step++, demand))
      continue;
    start = step->time;
    if (++refusals == patience_ && machine.lastReserved > start)
      step = stepAt(start = machine.lastReserved);
  }
  return start;
}

Timeline::Slot Timeline::earliest(const Demand& demand, double ready, double duration) const {
  if (node_.isAnywhere || duration <= 0)
    return {ready, 0};
  Slot best;
  for (uint32_t machine = 0; machine < summaries_.size() && best.start > ready; ++machine) {
    const Summary& summary = summaries_[machine];
    double start = std::max(ready, summary.end);
    if (start > ready && summary.longestOpening > 0 && (duration <= summary.longestOpening))
      start = earliestOn(machines_[machine], demand, ready, duration, best.start);
    if (start < best.start)
      best = {start, machine};
  }
  return best;
}

void Timeline::reserve(const Demand& demand, Slot slot, double duration) {
  if (node_.isAnywhere || slot.start + duration <= slot.start)
    return;
  hold(slot.machine, {slot.start, demand.cpus, demand.memory, demand.gpus}, slot.start + duration);
  if (slot.machine + 1 == machines_.size() && machines_.size() < site_.machines)
    open();
}

void Timeline::hold(uint32_t machine, const Step& load, double until) {
  llvm::SmallVectorImpl<Step>& steps = machines_[machine].steps;
  machines_[machine].lastReserved = load.time;
  auto split = [&](double time) -> size_t {
    Step* step = std::ranges::upper_bound(steps, time, {}, &Step::time) - 1;
    if (step->time < time)
      step = steps.insert(step + 1, {time, step->cpus, step->memory, step->gpus});
    return step - steps.begin();
  };
  const size_t first = split(load.time);
  const size_t last = split(until);
  for (Step& step : llvm::MutableArrayRef(steps).slice(first, last - first)) {
    step.cpus += load.cpus;
    step.memory += load.memory;
    step.gpus += load.gpus;
  }

  // Back-to-back tasks leave one step, so a full machine is quick to search.
  for (const size_t edge : {last, first})
    if (edge > 0 && std::tie(steps[edge].cpus, steps[edge].memory, steps[edge].gpus) ==
                        std::tie(steps[edge - 1].cpus, steps[edge - 1].memory, steps[edge - 1].gpus))
      steps.erase(steps.begin() + static_cast<ptrdiff_t>(edge));

  // An opening that reaches the end goes on for ever. Only the recent steps count, as in a search.
  Summary& summary = summaries_[machine];
  summary = {steps.back().time, 0};
  const size_t from = steps.size() - std::min(steps.size(), 4 * patience_);
  double openSince = Unlimited;
  for (const Step& step : llvm::ArrayRef(steps).drop_front(from).drop_back()) {
    if (step.cpus < node_.cpus)
      openSince = std::min(openSince, step.time);
    else
      summary.longestOpening =
          std::max(summary.longestOpening, (step.time - std::exchange(openSince, Unlimited)) * (1 + 1e-9));
  }
  if (openSince < Unlimited)
    summary.longestOpening = Unlimited;
}

} // namespace rsl
