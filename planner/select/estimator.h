#pragma once

#include "planner/select/budget.h"
#include "planner/select/partial.h"

namespace rsl::selection {

/// Estimates measures over a part of the search space. One for each thread.
class Estimator {
public:
  Estimator(const Model& model, Budget& budget);

  /// `partial` must stay as it is until the next call.
  void load(const Partial& partial);
  /// Supposes, until `forget` or the next call, that an open choice takes this candidate.
  void suppose(Var choice, uint32_t candidate);
  void forget();
  /// Supposes that a choice of one offer has this candidate, or with `None` that it is open, until the next
  /// `load`.
  void fix(Var choice, uint32_t candidate) { at_[choice] = candidate; }
  /// Says how far the path of a connection has come; with no zone, that it has not started.
  void setPathSoFar(size_t connection, ZoneId at, const Route& soFar) { paths_[connection] = {at, soFar}; }

  Interval estimate(const Measure& measure);
  bool mayAllHold(llvm::ArrayRef<const Measure*> conditions);
  /// The most that these can add up to; minus infinity if one has no value.
  double mostOf(llvm::ArrayRef<const Measure*> gains);
  /// The most gain that there can be; minus infinity if a condition cannot hold.
  double bound();
  /// `gain`, with what is known of the objective's values.
  double rounded(double gain) const {
    return model_.isGainWhole && std::isfinite(gain) ? std::floor(gain + 1e-6 + (1e-12 * std::abs(gain)))
                                                     : gain;
  }

private:
  /// An aggregate over a set: all of it, and all of it but one member that is still to be taken.
  struct Summary {
    Interval whole;
    Interval butOne;
  };
  struct KnownSpan {
    std::shared_ptr<const Lots> lots;
    Interval span;
  };

  Interval ofColumn(const Measure& column);
  Interval ofRemaining(const Measure& measure);
  Interval ofNetwork(const Measure& measure);
  Interval ofAggregate(const Measure& aggregate);
  Interval ofOpaque(const Measure& measure);
  Interval ofPolicy(const Measure& measure);
  Interval ofMember(const Measure& aggregate, uint32_t candidate);
  Summary summarise(const Measure& aggregate, bool looksAtEach);
  bool isOutermost(const Measure& aggregate) const { return aggregate.scope.back() < model_.choiceCount(); }
  bool isBound(Var var) const;
  void bindEvaluator();

  const Model& model_;
  Budget& budget_;
  const Partial* partial_ = nullptr;
  /// The candidate of each variable that has one, sets aside.
  std::vector<uint32_t> at_;
  Var supposed_ = None;
  uint32_t supposedCandidate_ = None;
  std::vector<std::pair<ZoneId, Route>> paths_;

  std::vector<const Measure*> aggregates_;
  /// By the id of a measure.
  std::vector<Summary> summaries_;
  std::vector<KnownSpan> spans_;
  RequestEvaluator evaluator_;
};

} // namespace rsl::selection
