#pragma once

#include "planner/select/linear.h"
#include "planner/select/narrower.h"

namespace rsl::selection {

/// What the workers of a branch and bound share. Nothing changes it.
struct SearchGround {
  const Model& model;
  const Symmetry& symmetry;
  const PairTables& tables;
  /// What each candidate is worth, for those that their bounds do not tell apart.
  const LinearForm& worth;
};

/// Depth-first branch and bound over some parts of the search space. One for each thread.
class Brancher {
public:
  Brancher(const SearchGround& ground, const SearchOptions& options)
      : budget(options), ground_(ground), model_(ground.model),
        narrower_(ground.model, ground.symmetry, ground.tables, budget), estimator_(ground.model, budget),
        completion_(ground.model, budget) {}

  /// Takes the last of the open parts, and drops it, solves it or splits it.
  void step();

  Budget budget;
  Incumbent best;
  std::vector<Partial> open;
  /// The most that the bindings may have whose completion was given up.
  double unresolved = -Unlimited;

private:
  std::vector<Prospect> ranked(Var var, size_t count) const;
  void dive(const Partial& partial);
  void splitSingle(const Partial& partial, Var var);
  bool splitSize(const Partial& partial);
  bool splitExtreme(const Partial& partial);
  void splitMember(const Partial& partial);
  void pushBetterLast(Partial first, Partial second);

  const SearchGround& ground_;
  const Model& model_;
  Narrower narrower_;
  Estimator estimator_;
  Completion completion_;
};

} // namespace rsl::selection
