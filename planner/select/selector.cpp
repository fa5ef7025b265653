#include "planner/select/selector.h"

#include "planner/select/machines.h"

namespace rsl::selection {
namespace {

/// The binding in which the request's choices take what they do in `filling`, if they can.
std::optional<Partial> bindingLike(const Filling& filling, const Model& model) {
  Partial binding{std::vector<Latitude>(model.choiceCount()), {}};
  for (const auto [var, latitude] : llvm::enumerate(binding.choices)) {
    const llvm::ArrayRef<OfferId> candidates = model.candidates(var);
    for (const OfferUnit unit : filling.chosen[var]) {
      const OfferId* found = llvm::lower_bound(candidates, unit.offer);
      if (found == candidates.end() || *found != unit.offer)
        return std::nullopt;
      latitude.take({static_cast<uint32_t>(found - candidates.begin()), 1});
    }
    latitude.close();
  }
  return binding;
}

Finding chooseThenRoute(const Model& model, Sieve& sieve, const Strategy& strategy, const Options& options) {
  const RequestProblem& problem = model.problem();
  Request unconnected = problem.request;
  unconnected.connections.clear();
  const RequestProblem first{unconnected, problem.offers, problem.network, problem.holdings,
                             problem.environment};
  const Model firstModel(first, sieve);
  const Finding chosen = strategy.misfit(firstModel).empty() ? strategy.run(firstModel, options) : Finding();

  Finding finding{.best = {}, .probes = chosen.probes};
  Budget budget(options);
  if (const std::optional<Partial> binding =
          chosen.best ? bindingLike(chosen.best.fillings.front(), model) : std::nullopt)
    Completion(model, budget).improve(*binding, finding.best, budget.left());
  return finding;
}

double boundOfAll(const Model& model, const Options& options) {
  const Partial space = Partial::of(model);
  for (const Latitude& latitude : space.choices)
    if (latitude.least > 0 && latitude.open->empty())
      return -Unlimited;
  Budget uncounted(options);
  Estimator estimator(model, uncounted);
  estimator.load(space);
  return estimator.bound();
}

} // namespace

llvm::ArrayRef<const Strategy*> allStrategies() {
  static const Strategy* const all[] = {&Auto,   &Exhaustive, &Gang,   &GangFixed, &Greedy,
                                        &Clique, &Knapsack,   &Anneal, &Hybrid,    &HybridAnneal};
  return all;
}

Outcome planRequest(const RequestProblem& problem, Sieve& sieve, const Strategy& strategy,
                    const Options& options) {
  const Model model(problem, sieve);
  Outcome outcome;
  outcome.misfit = strategy.misfit(model);
  if (!outcome.misfit.empty())
    return outcome;
  const bool isSeparate = options.routesSeparately && !problem.request.connections.empty();
  Finding finding =
      isSeparate ? chooseThenRoute(model, sieve, strategy, options) : strategy.run(model, options);
  outcome.probes = finding.probes;
  if (finding.best.isBeatenBy(finding.bound))
    finding.bound = std::min(finding.bound, boundOfAll(model, options));

  const bool isProved = !finding.best.isBeatenBy(finding.bound);
  if (!finding.best) {
    outcome.verdict = isProved ? Verdict::Infeasible : Verdict::GaveUp;
    return outcome;
  }
  outcome.verdict = isProved ? Verdict::Optimal : Verdict::Feasible;
  outcome.plan.fillings = std::move(finding.best.fillings);
  outcome.plan.value = problem.request.gainOf(finding.best.gain);
  if (finding.bound < Unlimited)
    outcome.plan.header.bound = isProved ? outcome.plan.value : problem.request.gainOf(finding.bound);
  return outcome;
}

std::optional<Shortage> fitIn(RequestPlan& plan, const RequestProblem& problem, const Options& options) {
  RequestEvaluator evaluator(problem);
  std::map<LinkId, double> loads;
  for (const Filling& filling : plan.fillings) {
    const Selection& selection = filling.selection(problem.request, problem.offers);
    for (const auto [choice, units] : llvm::zip(selection.choices, filling.chosen))
      evaluator.bind(choice, units);
    for (const PlannedPath& path : filling.paths) {
      bindPath(path, evaluator);
      for (const LinkId link : path.links) {
        loads[link] += path.bandwidth;
        if (!carries(problem.offers.pool().links()[link], problem.holdings.reservedOn(link) + loads[link]))
          return Shortage{{}, link};
      }
    }
  }
  Budget budget(options);
  const OfferId offer = assignMachines(plan.fillings, problem, evaluator, budget);
  return offer ? std::optional(Shortage{offer, {}}) : std::nullopt;
}

} // namespace rsl::selection
