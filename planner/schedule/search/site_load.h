#pragma once

#include "planner/schedule/problem.h"
#include "planner/schedule/timeline.h"

#include <algorithm>

namespace rsl {

/// How many tasks of one demand a machine holds at once.
double likeTasksPerMachine(const Demand& demand, const Node& node);

/// The room at one site while a candidate is replayed, tens of thousands of times a second.
///
/// Where every machine holds the same number of any tasks, the site is just so many lanes, and it is enough
/// to know when each is next free. Any other site takes a full timeline.
class SiteLoad {
public:
  SiteLoad(const SchedulingProblem& problem, SiteId site);

  void clear();

  Timeline::Slot earliest(const Demand& demand, double ready, double runtime) const {
    if (timeline_)
      return timeline_->earliest(demand, ready, runtime);
    return {freeAt_.size() < lanes_ || runtime <= 0 ? ready : std::max(ready, freeAt_.front()), 0};
  }

  void reserve(const Demand& demand, Timeline::Slot slot, double runtime) {
    if (timeline_)
      timeline_->reserve(demand, slot, runtime);
    else if (runtime > 0 && lanes_ < taskCount_)
      takeLane(slot.start, slot.start + runtime);
  }

  bool isTimeline() const { return timeline_.has_value(); }

private:
  void takeLane(double start, double finish);

  size_t taskCount_;
  size_t lanes_;
  /// Of the lanes that have been used, in rising order.
  std::vector<double> freeAt_;
  std::optional<Timeline> timeline_;
};

} // namespace rsl
