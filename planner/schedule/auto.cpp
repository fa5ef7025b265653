#include "planner/schedule/strategy.h"

#include <tbb/parallel_for.h>

namespace rsl {
namespace {

std::optional<Schedule> scheduleByAll(const SchedulingProblem& problem, const SearchOptions& options) {
  const llvm::ArrayRef<const SchedulingStrategy*> others = schedulingStrategies().drop_front();
  std::vector<std::optional<Schedule>> results(others.size());
  tbb::parallel_for(size_t{0}, others.size(), [&](size_t index) {
    if (others[index]->suits(problem))
      results[index] = others[index]->run(problem, options);
  });
  // The order of the table settles ties, whichever thread came first.
  std::optional<Schedule> best;
  for (std::optional<Schedule>& result : results)
    keepBetter(best, std::move(result), problem.workflow());
  return best;
}

} // namespace

const SchedulingStrategy AutoScheduling{"auto", "The best of the others that suit the workflow",
                                        scheduleByAll, suitsAll};

} // namespace rsl
