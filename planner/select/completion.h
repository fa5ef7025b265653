// Where every strategy ends. It chooses offers for the request's own choices; this fills the ports of those
// offers, routes the connections, numbers the machines, and has the plain evaluator judge the result.
#pragma once

#include "planner/select/estimator.h"
#include "planner/select/machines.h"
#include "planner/select/router.h"

namespace rsl::selection {

/// The best binding so far.
struct Incumbent {
  /// Empty while there is none.
  std::vector<Filling> fillings;
  double gain = -Unlimited;

  explicit operator bool() const { return !fillings.empty(); }
  /// Whether `other` is more by something other than rounding.
  bool isBeatenBy(double other) const {
    return other > (gain == -Unlimited ? gain : gain + (1e-11 * std::abs(gain)));
  }
  void merge(const Incumbent& other) {
    if (other && isBeatenBy(other.gain))
      *this = other;
  }
};

class Completion final : private Router::Listener, private NumberingListener {
public:
  Completion(const Model& model, Budget& budget);

  /// Gives `best` the best completion of `binding`, whose choices are all done, if that beats it.
  /// Returns false if the budget, or `allowance` of it, ran out first.
  bool improve(const Partial& binding, Incumbent& best, int64_t allowance = UsualAllowance);

  static constexpr int64_t UsualAllowance = 4'000'000;

private:
  const Selection& selectionOf(const Filling& filling) const {
    return filling.selection(model_.request(), offers_);
  }
  void fill(size_t filling, size_t choice);
  void openPortsOf(size_t filling, size_t choice);
  Lots lotsFor(const Choice& choice, const Filling& filling);
  bool mayHold();
  void number();
  void connect();
  bool isMeasured(const Connection& connection, const Selection& selection);
  void judge();
  void payForSteps();

  bool isPromising() override;
  bool onNumbered(bool arePlacesTested) override;
  bool isPromising(size_t demand, ZoneId at, const Route& soFar) override;
  void onRouted() override;
  bool mustStop() override;

  const Model& model_;
  const Offers& offers_;
  Budget& budget_;
  RequestEvaluator evaluator_;
  Estimator estimator_;
  Router router_;
  llvm::DenseMap<const Connection*, bool> measured_;

  // Of the call under way.
  Incumbent* best_ = nullptr;
  std::vector<Filling> fillings_;
  /// The gain, once nothing that is still open can change it.
  std::optional<double> gain_;
  int64_t stopAt_ = 0;
  bool isCutShort_ = false;
  bool arePlacesTested_ = false;
  uint64_t stepsPaid_ = 0;
};

} // namespace rsl::selection
