#include "planner/deploy/strategies.h"

#include "planner/deploy/clash_search.h"
#include "planner/deploy/sequence.h"

namespace rsl {
namespace {

/// What the goals cost themselves, where that is fixed.
double fixedCostOfGoals(const Deployment& deployment) {
  double cost = 0;
  for (const OperatorId goal : deployment.goals)
    if (const Expr& formula = *deployment.operators[goal].cost.expr; formula.op == Op::Literal)
      cost += formula.literal.asReal();
  return cost;
}

/// From a bound on the plans of the graph to one on all plans.
double provedBound(GroundProblem& ground, const ClashSearchResult& found, const SearchOptions& options) {
  if (!ground.doubts.empty())
    return 0;
  const double bound = std::min(found.bound, ground.horizon);
  if (ground.flatteringServices.empty() || atMost(found.bound, bound))
    return bound;
  ground.addServices(std::move(ground.flatteringServices));
  return std::max(bound,
                  std::min(searchClashes(ground, options, found.bound).bound, ground.dominanceHorizon));
}

DeploymentOutcome planWithRule(const DeploymentProblem& problem, ValueRule rule,
                               const SearchOptions& options) {
  DeploymentOutcome outcome;
  outcome.ground = ground(problem, rule);
  if (outcome.ground->fault)
    return outcome;
  ClashSearchResult found = searchClashes(*outcome.ground, options);
  const bool isDerived = rule == ValueRule::Derived;
  const double bound =
      isDerived ? std::max(provedBound(*outcome.ground, found, options), fixedCostOfGoals(problem.deployment))
                : 0;
  if (found.draft) {
    outcome.plan = planOf(*found.draft, *outcome.ground);
    outcome.verdict = isDerived && atMost(outcome.plan.cost, bound) ? Verdict::Optimal : Verdict::Feasible;
  } else if (bound == Unlimited) {
    outcome.verdict = Verdict::Infeasible;
  }
  if (isDerived)
    outcome.plan.header.bound = outcome.verdict == Verdict::Optimal ? outcome.plan.cost : bound;
  return outcome;
}

} // namespace

llvm::ArrayRef<DeploymentStrategy> deploymentStrategies() {
  static constexpr ValueRule Derived[] = {ValueRule::Derived, ValueRule::Guessed, ValueRule::Written,
                                          ValueRule::WrittenClosed, ValueRule::Most};
  static constexpr ValueRule Most[] = {ValueRule::Most};
  static constexpr ValueRule Written[] = {ValueRule::Written, ValueRule::WrittenClosed};
  static constexpr DeploymentStrategy Strategies[] = {
      {"auto", Derived}, {"greedy", Most}, {"levels", Written}};
  return Strategies;
}

DeploymentOutcome planDeployment(const DeploymentProblem& problem, const DeploymentStrategy& strategy,
                                 const SearchOptions& options) {
  DeploymentOutcome best = planWithRule(problem, strategy.rules.front(), options);
  const std::vector<Doubt> doubts = best.ground->doubts;
  const std::optional<double> bound = best.plan.header.bound;
  for (const ValueRule rule : strategy.rules.drop_front()) {
    const bool isSettled =
        best.verdict == Verdict::Feasible ? doubts.empty() : best.verdict != Verdict::GaveUp;
    if (isSettled || best.ground->fault || options.mustStop())
      break;
    DeploymentOutcome next = planWithRule(problem, rule, options);
    if (!next.hasPlan() || (best.hasPlan() && atMost(best.plan.cost, next.plan.cost)))
      continue;
    best = std::move(next);
    best.ground->doubts = doubts;
    best.plan.header.bound = bound;
    if (bound && atMost(best.plan.cost, *bound))
      best.verdict = Verdict::Optimal;
  }
  return best;
}

} // namespace rsl
