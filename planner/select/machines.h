#pragma once

#include "ir/plan/request_plan.h"
#include "planner/select/budget.h"

namespace rsl::selection {

/// Numbers the machines that `fillings` take, so that no two picks share one and every place fits on its own.
/// `evaluator` has them bound. Returns an offer on which that cannot be done, or was not within the budget.
OfferId assignMachines(llvm::MutableArrayRef<Filling> fillings, const RequestProblem& problem,
                       RequestEvaluator& evaluator, Budget& budget);

} // namespace rsl::selection
