// A request as the strategies see it: the candidates of each choice, and its expressions as measures.
#pragma once

#include "planner/search.h"
#include "planner/select/path_table.h"
#include "planner/select/sieve.h"

namespace rsl::selection {

/// Some units of one of a choice's candidates.
struct Lot {
  uint32_t candidate = 0;
  uint32_t units = 1;

  bool operator==(const Lot&) const = default;
};
/// In order of candidate.
using Lots = std::vector<Lot>;

/// The candidates of a choice by a code that another choice's must equal.
struct Join {
  /// Columns: that of the choice which is looked up from, and that of the one which is looked for.
  const Measure* key = nullptr;
  const Measure* sought = nullptr;
  /// Sorted.
  std::vector<std::pair<double, uint32_t>> index;

  /// Those of `open` that go with this candidate of the other choice.
  Lots narrow(const Lots& open, uint32_t candidate) const;
};

class Model {
public:
  Model(const RequestProblem& problem, Sieve& sieve, const SearchOptions& options);
  /// One that rules nothing out and estimates nothing, so that only the plain evaluator judges.
  explicit Model(const RequestProblem& problem);

  const RequestProblem& problem() const { return problem_; }
  const Request& request() const { return problem_.request; }
  size_t choiceCount() const { return request().choices.size(); }
  auto choices() const { return llvm::seq<Var>(0, choiceCount()); }
  const Choice& choice(Var var) const { return request().choices[var]; }
  /// False for a cursor, which is one member.
  bool isSet(Var var) const { return var < choiceCount() && choice(var).isSet(); }
  size_t varCount() const { return variables_.size(); }
  /// The expression that stands for a variable, and the choice whose candidates it ranges over.
  const Expr& variable(Var var) const { return *variables_[var].first; }
  Var choiceOf(Var var) const { return variables_[var].second; }
  Var findVar(const Expr& variable) const {
    return varsByExpr_.contains(&variable) ? varsByExpr_.at(&variable) : None;
  }
  /// The variable for the members of `set` in a comprehension that is inside `depth` others.
  Var cursorOver(Var set, uint32_t depth);

  llvm::ArrayRef<OfferId> candidates(Var var) const { return sifted_[choiceOf(var)].offers; }
  bool hasLatePolicy(Var choice, uint32_t candidate) const {
    return sifted_[choice].hasLatePolicy[candidate];
  }
  /// How many times it can still be picked.
  uint32_t freeUnits(OfferId offer) const;
  /// Whether `choice` can have `offer` at all, after what is held.
  bool isAvailable(OfferId offer, const Choice& choice) const;
  /// Every candidate, with as many units as the choice could take.
  Lots allLots(Var choice) const;

  /// For a connection of the request.
  uint32_t indexOf(const Connection& connection) const { return &connection - request().connections.data(); }
  const PathTable& pathsOf(size_t connection) const { return *pathTables_[connection]; }
  /// Whether every route is as good one way as the other.
  bool isSymmetric() const { return isSymmetric_; }

  /// Call this after a change to the members below.
  void index();
  /// All the measures that are in use, each after its operands.
  llvm::ArrayRef<const Measure*> parts() const { return parts_; }
  bool has(Measure::Kind kind) const {
    return std::ranges::find(parts_, kind, &Measure::kind) != parts_.end();
  }
  llvm::ArrayRef<const Measure*> conditionsOn(Var choice) const { return conditionsOn_[choice]; }

  /// A copy of the model shares them.
  std::shared_ptr<MeasurePool> measures = std::make_shared<MeasurePool>();
  std::vector<const Measure*> conditions;
  /// Their sum is the objective, with the sign for which more is better.
  std::vector<const Measure*> gains;
  bool isGainWhole = false;
  /// If not null, another bound on that sum wherever the conditions hold.
  const Measure* ceiling = nullptr;
  std::vector<Join> joins;

private:
  void addVariables();
  void addPathTables();
  void addGains(const Measure& objective);
  void addJoins(const Measure& condition);

  const RequestProblem& problem_;
  std::vector<std::pair<const Expr*, Var>> variables_;
  llvm::DenseMap<const Expr*, Var> varsByExpr_;
  std::vector<Sifted> sifted_;
  std::vector<std::shared_ptr<const PathTable>> pathTables_;
  bool isSymmetric_ = true;
  std::vector<const Measure*> parts_;
  std::vector<std::vector<const Measure*>> conditionsOn_;
};

} // namespace rsl::selection
