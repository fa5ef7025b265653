// Which machine of its offer each choice has. The strategies choose only the offers.
#pragma once

#include "ir/plan/request_plan.h"
#include "planner/select/budget.h"

namespace rsl::selection {

class NumberingListener {
public:
  virtual ~NumberingListener() = default;
  /// Whether to go on, now that one more place has its machine.
  virtual bool isPromising() = 0;
  /// All have theirs. Unless `arePlacesTested`, the formulas of some place need paths or later machines, and
  /// are still to be tried. Returns whether to go on.
  virtual bool onNumbered(bool arePlacesTested) = 0;
};

/// Goes through the ways to number the machines that `fillings` take, so that no two picks share one and
/// every place fits on its own. It stops at the first unless an expression has told machines apart.
/// `evaluator` has them bound, and at the end they are unnumbered. Returns an offer on which no way was
/// found.
OfferId forEachNumbering(llvm::MutableArrayRef<Filling> fillings, const RequestProblem& problem,
                         RequestEvaluator& evaluator, Budget& budget, NumberingListener& listener);

/// Whether each place, in turn, fits its machine.
bool doPlacesFit(llvm::ArrayRef<Filling> fillings, const RequestProblem& problem,
                 RequestEvaluator& evaluator);

/// Puts every condition and every policy to `test`.
bool allPass(llvm::ArrayRef<Filling> fillings, const RequestProblem& problem, RequestEvaluator& evaluator,
             bool (Evaluation::*test)() const);

} // namespace rsl::selection
