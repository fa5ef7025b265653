#include "ir/model/place_limits.h"

namespace rsl {

std::optional<NearestMachine> findNearestMachine(const Choice& place, const RequestCondition& condition,
                                                 const RequestProblem& problem) {
  const Expr& test = *condition.expr;
  if (test.op < Op::Less || test.op > Op::GreaterEqual)
    return std::nullopt;
  const bool isMirrored = !anyPart(test.operand(0), isChoiceVariable);
  const Expr* side = test.operands[isMirrored ? 1 : 0];
  side = side->op == Op::Scale ? side->operands[0] : side;
  if (!isCurrentAttribute(*side))
    return std::nullopt;

  RequestEvaluator evaluator(problem);
  const Expr* declared = problem.environment.exprs.make(Op::Select, place.variable, side->name);
  NearestMachine nearest{{}, side->name, (test.op >= Op::Greater) != isMirrored};
  for (const OfferId offer : place.domain) {
    evaluator.bind(*place.variable, offer);
    const std::optional<double> amount =
        problem.offers.unitsOf(offer) > 0 ? evaluator.evaluate(*declared).number() : std::nullopt;
    if (amount &&
        (!nearest.offer || (nearest.wantsMore ? *amount > nearest.amount : *amount < nearest.amount)))
      std::tie(nearest.offer, nearest.amount) = std::pair(offer, *amount);
  }
  return nearest.offer ? std::optional(nearest) : std::nullopt;
}

} // namespace rsl
