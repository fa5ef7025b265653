// What a task takes and a machine has, as one table. The planner sees only the vectors and the cost rate, so
// a new kind of resource or charge needs no change there.
#pragma once

#include "ir/model/workflow.h"

#include <array>

namespace rsl {

struct ResourceKind {
  /// The attributes that state it.
  llvm::StringRef ofTask;
  llvm::StringRef ofNode;
  /// What follows an amount in a message.
  llvm::StringRef noun;
  Dimension dimension;
  /// Of a node's attribute, and of the job's `Request` of that name, as ClassAd text sees them.
  llvm::StringRef unitInAds;
  double Demand::* needed;
  double Node::* offered;
  /// For one unit and one second. Null if it is free.
  double Node::* price = nullptr;

  /// "4", "8 GiB".
  std::string amount(double units) const;
  /// "1 core", "8 GiB of memory".
  std::string describe(double units) const;
};

/// The tasks on a machine share the first `HeldKindCount` of these. The others limit each task alone.
inline constexpr ResourceKind ResourceKinds[] = {
    {"cpus", "Cpus", "cores", dimensions::Plain, "", &Demand::cpus, &Node::cpus, &Node::price},
    {"memory", "Memory", "of memory", dimensions::Data, "MiB", &Demand::memory, &Node::memory},
    {"gpus", "Gpus", "GPUs", dimensions::Plain, "", &Demand::gpus, &Node::gpus, &Node::gpuPrice},
    {"disk", "Disk", "of disk", dimensions::Data, "KiB", &Demand::disk, &Node::disk}};
constexpr size_t HeldKindCount = 3;
/// The one kind that every task holds some of.
constexpr size_t Cores = 0;

/// An amount of each kind that is held, in the order of `ResourceKinds`.
using ResourceVector = std::array<double, HeldKindCount>;

/// What an attempt holds of its machine while it runs.
inline ResourceVector heldBy(const Demand& demand) {
  ResourceVector held{};
  for (size_t kind = 0; kind < HeldKindCount; ++kind)
    held[kind] = demand.*ResourceKinds[kind].needed;
  return held;
}

/// What one machine has.
inline ResourceVector capacityOf(const Node& node) {
  ResourceVector capacity{};
  for (size_t kind = 0; kind < HeldKindCount; ++kind)
    capacity[kind] = node.*ResourceKinds[kind].offered;
  return capacity;
}

/// How many tasks that each hold `held` a machine takes at once.
double copiesThatFit(const ResourceVector& held, const ResourceVector& capacity);

/// What a second of such a task costs on the node, with the shared resources that it holds. `attempt` counts
/// from 1.
double costRate(const TaskClass& tasks, const Node& node, const Pool& pool, uint32_t attempt = 1);

} // namespace rsl
