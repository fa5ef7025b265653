#include "planner/select/selector.h"

#include "ir/support/limits.h"
#include "planner/select/by_packing.h"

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
  const Model firstModel(first, sieve, options);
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

/// Leaves the tiebreaks aside.
Outcome planObjective(const RequestProblem& problem, Sieve& sieve, const Strategy& strategy,
                      const Options& options) {
  const Model model(problem, sieve, options);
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

/// The criteria, each with the sign for which more is better.
std::vector<double> gainsOf(const RequestPlan& plan, const Request& request) {
  std::vector<double> gains{request.gainOf(plan.value)};
  for (const auto [criterion, value] : llvm::zip(request.tiebreaks, plan.tiebreaks))
    gains.push_back(criterion.gainOf(value));
  return gains;
}

bool isBetter(const RequestPlan& plan, const RequestPlan& other, const Request& request) {
  for (const auto [own, rival] : llvm::zip(gainsOf(plan, request), gainsOf(other, request)))
    if (!nearlyEqual(own, rival))
      return own > rival;
  return false;
}

/// Makes a plan for a copy of `request` point into that.
void rebase(RequestPlan& plan, const Request& copy, const Request& request) {
  for (PlannedPath& path : plan.fillings.front().paths)
    path.connection = &request.connections[path.connection - copy.connections.data()];
  for (Filling& filling : llvm::drop_begin(plan.fillings))
    if (const Choice*& choice = filling.standpoint.pickedBy; !filling.standpoint.picker)
      choice = &request.choices[choice - copy.choices.data()];
}

/// Optimises each criterion in turn, under the condition that those before it get no worse.
Outcome planCriteria(const RequestProblem& problem, Sieve& sieve, const Strategy& strategy,
                     const Options& options) {
  const Request& request = problem.request;
  if (request.tiebreaks.empty())
    return planObjective(problem, sieve, strategy, options);
  ExprPool& exprs = problem.environment.exprs;
  Request stage = request;
  auto demand = [&](const Criterion& criterion, double gain) {
    const Expr* limit = exprs.literal(Value::real(criterion.gainOf(gain)));
    stage.conditions.push_back({exprs.make(criterion.maximizes ? Op::GreaterEqual : Op::LessEqual,
                                           {makeStrict(criterion.expr, exprs), limit}),
                                {}});
  };
  auto planStage = [&](size_t index) {
    const double share = 1 / static_cast<double>(request.tiebreaks.size() + 1);
    Options part = options;
    static_cast<SearchOptions&>(part) =
        options.part(share * static_cast<double>(index), share * static_cast<double>(index + 1));
    Outcome outcome =
        planObjective({stage, problem.offers, problem.network, problem.holdings, problem.environment}, sieve,
                      strategy, part);
    if (outcome.hasPlan()) {
      rebase(outcome.plan, stage, request);
      fillInValues(outcome.plan, problem);
    }
    return outcome;
  };
  // A plan for which a later criterion has no value is none.
  for (const Criterion& criterion : request.tiebreaks)
    if (criterion.isStated)
      demand(criterion, -std::numeric_limits<double>::max());

  Outcome best = planStage(0);
  Criterion settled{request.objective, request.maximizes};
  for (const auto [index, criterion] : llvm::enumerate(request.tiebreaks)) {
    if (!best.hasPlan() || options.stopsAtFirst)
      break;
    if (settled.expr)
      demand(settled, gainsOf(best.plan, request)[index]);
    settled = criterion;
    std::tie(stage.objective, stage.maximizes) = std::tie(criterion.expr, criterion.maximizes);
    Outcome next = planStage(index + 1);
    if (next.verdict != Verdict::Optimal && criterion.isStated)
      best.verdict = Verdict::Feasible;
    next.plan.header = best.plan.header;
    if (next.hasPlan() && isBetter(next.plan, best.plan, request))
      best.plan = std::move(next.plan);
  }
  return best;
}

bool isProved(const Outcome& outcome) {
  return outcome.verdict == Verdict::Optimal || outcome.verdict == Verdict::Infeasible;
}

/// The better plan of two searches, with the better bound. `first` has proved nothing.
Outcome merged(Outcome first, Outcome second, const Request& request) {
  if (!first.hasPlan() || isProved(second))
    return second;
  std::optional<double> bound = first.plan.header.bound;
  if (const std::optional<double> other = second.plan.header.bound;
      other && (!bound || request.gainOf(*other) < request.gainOf(*bound)))
    bound = other;
  Outcome& best = second.hasPlan() && isBetter(second.plan, first.plan, request) ? second : first;
  best.plan.header.bound = bound;
  return std::move(best);
}

/// Renumbers a plan's machines, and keeps the first numbering that leaves it as good.
class Renumbering final : public NumberingListener {
public:
  Renumbering(RequestPlan& plan, const RequestProblem& problem, RequestEvaluator& evaluator)
      : plan_(plan), trial_(plan), problem_(problem), evaluator_(evaluator) {}

  /// Returns an offer that is short, if no numbering will do.
  OfferId run(Budget& budget) {
    const OfferId full = forEachNumbering(trial_.fillings, problem_, evaluator_, budget, *this);
    if (full || isFound_)
      return full;
    for (const llvm::ArrayRef<OfferUnit> units : plan_.fillings.front().chosen)
      if (!units.empty() && !problem_.holdings.heldOf(units.front().offer).empty())
        return units.front().offer;
    return OfferId(0);
  }

private:
  bool isPromising() override { return allPass(trial_.fillings, problem_, evaluator_, &Evaluation::mayHold); }

  bool onNumbered(bool arePlacesTested) override {
    const std::optional<double> value = evaluator_.objective().number();
    isFound_ = value && nearlyEqual(*value, plan_.value) &&
               allPass(trial_.fillings, problem_, evaluator_, &Evaluation::holds) &&
               (arePlacesTested || doPlacesFit(trial_.fillings, problem_, evaluator_)) &&
               fillInValues(trial_, problem_);
    if (isFound_)
      plan_ = trial_;
    return !isFound_;
  }

  RequestPlan& plan_;
  RequestPlan trial_;
  const RequestProblem& problem_;
  RequestEvaluator& evaluator_;
  bool isFound_ = false;
};

} // namespace

llvm::ArrayRef<const Strategy*> allStrategies() {
  static const Strategy* const all[] = {&Auto,   &Exhaustive, &Gang,   &GangFixed, &Greedy,
                                        &Clique, &Knapsack,   &Anneal, &Hybrid,    &HybridAnneal};
  return all;
}

Outcome planRequest(const RequestProblem& problem, Sieve& sieve, const Strategy& strategy,
                    const Options& options) {
  // Where packing does not understand all of a request, the general search goes first with so few places, and
  // second with up to so many. Beyond that it seldom finds a good plan.
  constexpr size_t FewPlaces = 16;
  constexpr size_t ManyPlaces = 100;
  const size_t choices = problem.request.choices.size();
  auto searchGenerally = [&] {
    // It goes one call deeper for each choice.
    if (choices > Limits::Recursion)
      return Outcome{
          .plan = {},
          .misfit =
              options.mustStop()
                  ? ""
                  : fmt::format("more than {} places need 'auto', and effects that each take a fixed amount",
                                Limits::Recursion)};
    return planCriteria(problem, sieve, strategy, options);
  };
  if (&strategy != &Auto || options.routesSeparately)
    return searchGenerally();
  const PackedRequest packed(problem, options);
  if (!packed.fits())
    return searchGenerally();
  if (choices <= FewPlaces && !packed.isPure()) {
    Outcome general = searchGenerally();
    return isProved(general) ? general : merged(std::move(general), packed.plan(), problem.request);
  }
  Outcome outcome = packed.plan();
  if (isProved(outcome) || packed.isPure() || choices > (outcome.hasPlan() ? ManyPlaces : Limits::Recursion))
    return outcome;
  return merged(std::move(outcome), searchGenerally(), problem.request);
}

bool fillInValues(RequestPlan& plan, const RequestProblem& problem) {
  RequestEvaluator evaluator(problem);
  bindFillings(plan.fillings, problem, evaluator);
  plan.value = evaluator.objective().number().value_or(NAN) + 0.0;
  plan.tiebreaks.clear();
  for (const Criterion& criterion : problem.request.tiebreaks)
    plan.tiebreaks.push_back(evaluator.evaluateStrictly(*criterion.expr).number().value_or(NAN));
  return !std::isnan(plan.value) &&
         llvm::none_of(plan.tiebreaks, [](double value) { return std::isnan(value); });
}

std::optional<Shortage> fitIn(RequestPlan& plan, const RequestProblem& problem, const Options& options) {
  std::map<LinkId, double> loads;
  for (const Filling& filling : plan.fillings) {
    for (const PlannedPath& path : filling.paths) {
      for (const LinkId link : path.links) {
        loads[link] += path.bandwidth;
        if (!carries(problem.offers.pool().links()[link], problem.holdings.reservedOn(link) + loads[link]))
          return Shortage{{}, link};
      }
    }
  }
  RequestEvaluator evaluator(problem);
  bindFillings(plan.fillings, problem, evaluator);
  Budget budget(options);
  const OfferId offer = Renumbering(plan, problem, evaluator).run(budget);
  return offer ? std::optional(Shortage{offer, {}}) : std::nullopt;
}

} // namespace rsl::selection
