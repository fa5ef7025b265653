#pragma once

#include "planner/select/completion.h"
#include "planner/select/pair_tables.h"
#include "planner/select/symmetry.h"

namespace rsl::selection {

/// Propagation: drops the candidates with which no binding can hold and beat the best one. One for each
/// thread.
class Narrower {
public:
  Narrower(const Model& model, const Symmetry& symmetry, const PairTables& tables, Budget& budget)
      : model_(model), symmetry_(symmetry), tables_(tables), budget_(budget), estimator_(model, budget),
        prospects_(model.choiceCount()) {}

  /// Lowers the bound of `partial` too. Returns false if nothing is left of it.
  bool narrow(Partial& partial, const Incumbent& best);

  /// After that, for each open candidate. Empty for a choice that was too wide to be worth trying.
  llvm::ArrayRef<Prospect> prospectsOf(Var choice) const { return prospects_[choice]; }
  /// The open choice of one offer that has the least room, if there is one.
  Var tightest() const { return tightest_; }

private:
  bool settle(Partial& partial);
  bool shareUnits(Partial& partial);
  bool hasEnoughUnits(const Partial& partial) const;
  void applyJoins(Partial& partial);
  void applyOrder(Partial& partial, const Symmetry::Chain& chain, bool isForwards);

  Var findTightest(const Partial& partial) const;
  bool probeAll(Partial& partial, const Incumbent& best);
  double probe(const Partial& partial, Var var, const Incumbent& best);
  void applyTables(const Partial& partial, const Incumbent& best, bool toAll);
  void drop(Var var, const Incumbent& best);

  const Model& model_;
  const Symmetry& symmetry_;
  const PairTables& tables_;
  Budget& budget_;
  Estimator estimator_;

  std::vector<std::vector<Prospect>> prospects_;
  /// For each gain: the most that it can be, and the number of open choices that it reads.
  std::vector<std::pair<double, size_t>> gains_;
  Var tightest_ = None;
};

/// The whole search space of `model`, narrowed once, for the strategies that do not propagate as they go.
struct NarrowedSpace {
  NarrowedSpace(const Model& model, const SearchOptions& options);

  Symmetry symmetry;
  PairTables tables;
  Budget budget;
  Narrower narrower;
  Partial space;
  /// If not, it is proved that there is no binding.
  bool hasRoom;

  double bound() const { return hasRoom ? space.bound : -Unlimited; }
};

} // namespace rsl::selection
