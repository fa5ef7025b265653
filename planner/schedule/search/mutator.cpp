#include "planner/schedule/search/mutator.h"

namespace rsl {
namespace {

/// Between 1 and `1 / range`, with each order of magnitude as likely as the next.
double anyScale(double range, SplitMix& random) { return std::pow(range, -random.between(0, 1)); }

} // namespace

Levels::Levels(const TaskGraph& graph) : levels_(graph.vertexCount(), LevelId(0)) {
  size_t count = 1;
  for (const TaskId vertex : graph.order()) {
    for (const Edge& parent : graph.parents(vertex))
      levels_[vertex] =
          std::max(levels_[vertex], LevelId(of(parent.other) + (graph.isBarrier(parent.other) ? 0 : 1)));
    count = std::max(count, of(vertex) + 1);
  }
  tasks_ = IdLists<LevelId, TaskId>::grouped(
      count, idsBelow<TaskId>(graph.taskCount()), [&](TaskId task) { return levels_[task]; },
      std::identity());
}

// Drawing the level first favours the lone tasks between a join and a fork, which weigh the most.
TaskId Mutator::anyTask(SplitMix& random) const {
  return random.chance(0.5) ? TaskId(random.below(graph_.taskCount()))
                            : random.among(levels_.tasks(random.below(levels_.size())));
}

TaskId Mutator::taskNear(TaskId task, SplitMix& random) const {
  const bool upwards = graph_.children(task).empty() || (!graph_.parents(task).empty() && random.chance(0.5));
  TaskId vertex = task;
  do {
    const llvm::ArrayRef<Edge> edges = upwards ? graph_.parents(vertex) : graph_.children(vertex);
    if (edges.empty())
      break;
    vertex = random.among(edges).other;
  } while (graph_.isBarrier(vertex) || random.chance(0.5));
  return vertex;
}

void Mutator::add(TaskId vertex) {
  if (!std::exchange(isInGroup_[vertex], 1))
    group_.push_back(vertex);
}

void Mutator::spread(size_t steps, bool upwards, bool downwards) {
  for (size_t from = 0; steps > 0 && from < group_.size(); --steps) {
    for (const size_t end = group_.size(); from < end; ++from) {
      const TaskId vertex = group_[from];
      for (const Edge& edge : upwards ? graph_.parents(vertex) : llvm::ArrayRef<Edge>())
        add(edge.other);
      for (const Edge& edge : downwards ? graph_.children(vertex) : llvm::ArrayRef<Edge>())
        add(edge.other);
    }
  }
}

/// Fills `group_` with tasks that may have to move together with `around`.
void Mutator::gather(TaskId around, SplitMix& random) {
  for (const TaskId vertex : group_)
    isInGroup_[vertex] = 0;
  group_.clear();
  add(around);
  const llvm::ArrayRef<TaskId> level = levels_.tasks(levels_.of(around));
  switch (random.below(6)) {
  case 0: break;
  case 1:
  case 2: llvm::for_each(level, [&](TaskId task) { add(task); }); break;
  case 3: {
    // Those of its level that share a join or a fork with it.
    spread(2 + (2 * random.below(2)), true, true);
    const auto others = std::ranges::stable_partition(
        group_, [&](TaskId vertex) { return levels_.of(vertex) == levels_.of(around); });
    for (const TaskId vertex : others)
      isInGroup_[vertex] = 0;
    group_.erase(others.begin(), others.end());
    break;
  }
  case 4: {
    const bool downwards = random.chance(0.7);
    const bool upwards = random.chance(0.7);
    spread(1 + random.below(4), upwards, downwards);
    break;
  }
  default:
    for (auto count = static_cast<size_t>(static_cast<double>(level.size()) *
                                          anyScale(static_cast<double>(level.size()), random));
         count > 0; --count)
      add(random.among(level));
  }
}

void Mutator::assign(Change& change, Change::Role role) {
  for (const TaskId vertex : group_)
    if (change.roles[vertex] == Change::Role::Kept)
      change.roles[vertex] = role;
}

// Mostly to the next cheaper or dearer site.
void Mutator::pin(Candidate& candidate, Change& change, TaskId task, SplitMix& random) {
  const llvm::ArrayRef<SiteId> sites = table_.byCost(task);
  const size_t present = llvm::find(sites, candidate.sites[task]) - sites.begin();
  const size_t neighbour =
      present + 1 == sites.size() || (present > 0 && random.chance(0.5)) ? present - 1 : present + 1;
  candidate.sites[task] = sites.size() > 1 && random.chance(0.75) ? sites[neighbour] : random.among(sites);
  candidate.queued[task] = 0;
  change.roles[task] = Change::Role::Pinned;
}

/// The group follows its leader to its new site: all of it, or those that were with the leader.
void Mutator::pinGroup(Candidate& candidate, Change& change, TaskId leader, SplitMix& random) {
  const SiteId from = candidate.sites[leader];
  const bool takesAll = random.chance(0.3);
  pin(candidate, change, leader, random);
  gather(leader, random);
  for (const TaskId task : group_) {
    if ((takesAll || candidate.sites[task] == from) && !graph_.isBarrier(task) &&
        table_.at(task, candidate.sites[leader]).runtime < Unlimited) {
      candidate.sites[task] = candidate.sites[leader];
      change.roles[task] = Change::Role::Pinned;
    }
  }
}

/// Trades places with a task of its level, of about its size, at another site.
void Mutator::swapSites(Candidate& candidate, Change& change, TaskId task, SplitMix& random) {
  constexpr int Draws = 8;
  const SiteId site = candidate.sites[task];
  TaskId partner;
  double nearest = Unlimited;
  for (int draw = 0; draw < Draws; ++draw) {
    const TaskId other = random.among(levels_.tasks(levels_.of(task)));
    const double distance = std::abs(table_.at(other, site).runtime - table_.at(task, site).runtime);
    if (candidate.sites[other] != site && table_.at(task, candidate.sites[other]).runtime < Unlimited &&
        distance < nearest)
      std::tie(partner, nearest) = std::pair(other, distance);
  }
  if (!partner)
    return pin(candidate, change, task, random);
  std::swap(candidate.sites[task], candidate.sites[partner]);
  std::swap(candidate.starts[task], candidate.starts[partner]);
  std::swap(candidate.queued[task], candidate.queued[partner]);
  change.roles[task] = change.roles[partner] = Change::Role::Pinned;
}

void Mutator::mutate(Candidate& candidate, Change& change, SplitMix& random) {
  std::ranges::fill(change.roles, Change::Role::Kept);
  TaskId task = anyTask(random);
  const OptionTable::Option& own = table_.at(task, candidate.sites[task]);
  change.shift = 0;
  change.repairs = random.chance(candidate.hasQueues ? 0.5 : 0.3);
  change.timePrice =
      random.chance(0.15) && own.runtime > 0 ? anyScale(30, random) * 3 * own.cost / own.runtime : 0;

  if (candidate.hasQueues && random.chance(0.1)) {
    swapSites(candidate, change, task, random);
    change.urgency = change.jitter = 0;
    return;
  }
  const double kind = random.between(0, 1);
  if (kind < 0.45) {
    pin(candidate, change, task, random);
    while (random.chance(0.4)) {
      task = taskNear(task, random);
      pin(candidate, change, task, random);
    }
  } else if (kind < 0.55) {
    pinGroup(candidate, change, task, random);
  } else if (kind < 0.8) {
    gather(task, random);
    assign(change, Change::Role::Shifted);
    const double reach = (own.runtime + candidate.queued[task]) * anyScale(30, random);
    change.shift = reach * random.between(-0.6, 0.8);
  } else {
    gather(task, random);
    assign(change, Change::Role::Free);
  }
  if (random.chance(0.1))
    std::ranges::replace(change.roles, Change::Role::Kept, Change::Role::Free);
  do {
    gather(random.chance(0.8) ? taskNear(task, random) : anyTask(random), random);
    assign(change, Change::Role::Free);
  } while (random.chance(0.4));

  // The order matters only where tasks queue.
  change.urgency.reset();
  if (random.chance(candidate.hasQueues ? 0.5 : 0.03))
    change.urgency = random.chance(0.5) ? random.between(0, 1) : static_cast<double>(random.below(2));
  change.jitter = random.chance(0.5) ? 2 * anyScale(30, random) : 0;
}

} // namespace rsl
