#include "planner/schedule/ranks.h"

#include <queue>

namespace rsl {

MeanTimes::MeanTimes(const SchedulingProblem& problem) : tasks_(problem.graph().vertexCount()) {
  auto weightOf = [&](SiteId site) { return static_cast<double>(problem.sites()[site].members.size()); };
  for (const TaskId task : problem.workflow().tasks.ids()) {
    double weights = 0;
    for (const SiteId site : problem.options(task)) {
      tasks_[task] += weightOf(site) * (problem.wait(task, site) + problem.runtime(task, site));
      weights += weightOf(site);
    }
    tasks_[task] /= weights;
  }

  // Of very many sites, an even sample stands for all.
  constexpr size_t MostSampled = 200;
  const size_t count = problem.hasTransfers() ? problem.sites().size() : 0;
  const size_t stride = 1 + (count / MostSampled);
  double pairs = 0;
  for (size_t from = 0; from < count; from += stride) {
    for (size_t to = 0; to < count; to += stride) {
      const Route& route = problem.route(SiteId(from), SiteId(to));
      if (from != to && route.exists && route.bandwidth > 0) {
        latency_ += route.latency;
        secondsPerByte_ += 1 / route.bandwidth;
        ++pairs;
      }
    }
  }
  latency_ /= std::max(pairs, 1.0);
  secondsPerByte_ /= std::max(pairs, 1.0);
}

IdVector<TaskId, double> upwardRanks(const TaskGraph& graph, const MeanTimes& means) {
  IdVector<TaskId, double> ranks(graph.vertexCount());
  for (const TaskId vertex : llvm::reverse(graph.order())) {
    for (const Edge& child : graph.children(vertex))
      ranks[vertex] = std::max(ranks[vertex], means.transfer(child.bytes) + ranks[child.other]);
    ranks[vertex] += means.task(vertex);
  }
  return ranks;
}

std::vector<TaskId> orderByPriority(const TaskGraph& graph, const IdVector<TaskId, double>& priorities) {
  // Single precision lets priorities tie that differ only by rounding.
  using Entry = std::pair<float, TaskId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  IdVector<TaskId, uint32_t> waitingFor(graph.vertexCount());
  for (const TaskId vertex : waitingFor.ids()) {
    waitingFor[vertex] = graph.parents(vertex).size();
    if (waitingFor[vertex] == 0)
      ready.emplace(-priorities[vertex], vertex);
  }
  std::vector<TaskId> order;
  order.reserve(graph.vertexCount());
  while (!ready.empty()) {
    order.push_back(ready.top().second);
    ready.pop();
    for (const Edge& child : graph.children(order.back()))
      if (--waitingFor[child.other] == 0)
        ready.emplace(-priorities[child.other], child.other);
  }
  return order;
}

std::vector<TaskId> orderByUpwardRank(const SchedulingProblem& problem) {
  return orderByPriority(problem.graph(), upwardRanks(problem.graph(), MeanTimes(problem)));
}

} // namespace rsl
