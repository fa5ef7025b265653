// The strategies for requests. Each has a file of its own, and all of them build on these:
//
//   sieve       the candidates of each choice, from the fast matcher
//   model       the conditions and the objective as measures, which the translator makes
//   estimator   intervals for those measures, over a part of the search space
//   narrower    drops the candidates that the intervals rule out
//   completion  ports, paths and machines, and the plain evaluator's verdict
#pragma once

#include "planner/select/completion.h"

namespace rsl::selection {

struct Options : SearchOptions {
  /// Whether to choose the offers as if there were no connections, and to route those afterwards.
  bool routesSeparately = false;
  /// Whether any binding will do.
  bool stopsAtFirst = false;
};

struct Finding {
  Incumbent best;
  /// No binding has more gain. Minus infinity proves that there is none.
  double bound = Unlimited;
  /// How often a port's candidates were looked up.
  uint64_t probes = 0;
};

struct Strategy {
  llvm::StringRef name;
  Finding (*run)(const Model& model, const Options& options);
  /// Why it cannot plan this request; empty if it can.
  std::string (*misfit)(const Model& model) = [](const Model& /*model*/) { return std::string(); };
};

extern const Strategy Auto;
extern const Strategy Exhaustive;
extern const Strategy Gang;
extern const Strategy GangFixed;
extern const Strategy Greedy;
extern const Strategy Clique;
extern const Strategy Knapsack;
extern const Strategy Anneal;
extern const Strategy Hybrid;
extern const Strategy HybridAnneal;

/// Tries every binding in `space`. A choice that has `groups` takes one of those whole. Returns whether it
/// came to the end.
bool tryEveryBinding(const Model& model, Partial space, Budget& budget, Incumbent& best,
                     llvm::ArrayRef<std::optional<std::vector<Lots>>> groups = {});
/// Simulated annealing over `space`.
Incumbent annealOver(const Model& model, const Partial& space, const Options& options);

} // namespace rsl::selection
