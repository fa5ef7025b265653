#pragma once

#include "passes/eligibility.h"

namespace rsl {

/// What the machines of one site hold over time, and where there is room.
class Timeline {
public:
  /// `patience` is how many changes of a machine's load a search looks at before it skips to the recent end.
  Timeline(const NodeClass& site, size_t patience);

  /// Up to 10,000 tasks every gap is found. Beyond that only recent ones are, so the time stays near linear.
  static size_t patienceFor(size_t tasks) { return tasks <= 10'000 ? 20'000 : 8; }

  /// Forgets every reservation.
  void clear();

  struct Slot {
    double start = Unlimited;
    uint32_t machine = 0;
  };

  /// The first time from `ready` at which a machine has room for that long, and the first such machine.
  Slot earliest(const Demand& demand, double ready, double duration) const;
  void reserve(const Demand& demand, Slot slot, double duration);

private:
  /// What is held from `time` until the next step.
  struct Step {
    double time = 0;
    double cpus = 0;
    double memory = 0;
    double gpus = 0;
  };
  struct Machine {
    /// The first is at time 0, and the last holds nothing.
    llvm::SmallVector<Step, 12> steps{Step()};
    double lastReserved = 0;
  };
  /// Enough to pass over most machines without a look at their steps.
  struct Summary {
    double end = 0;
    /// No stretch before `end` with a core to spare is longer.
    double longestOpening = 0;
  };

  bool hasRoom(const Step& step, const Demand& demand) const;
  double earliestOn(const Machine& machine, const Demand& demand, double ready, double duration,
                    double toBeat) const;
  void hold(uint32_t machine, const Step& load, double until);
  void open();

  const NodeClass& site_;
  const Node& node_;
  size_t patience_;
  /// Machines are opened in order as they are needed. Of each run of like ones, one is always still empty.
  std::vector<Machine> machines_;
  std::vector<Summary> summaries_;
};

} // namespace rsl
