// Picks that nothing suits, whatever the other picks are.
#include "ir/model/request_evaluator.h"
#include "tools/lint/amounts.h"
#include "tools/lint/checks.h"

namespace rsl {
namespace {

class PickChecker {
public:
  PickChecker(Analysis& analysis, const RequestProblem& problem, std::vector<MatchCount>& counts)
      : analysis_(analysis), problem_(problem), offers_(problem.offers), evaluator_(problem),
        counts_(counts) {}

  void check(const Choice& choice) {
    std::vector<OfferId> suitable =
        passing(choice, choice.domain, [&](OfferId offer) { return evaluator_.policyOf(offer, choice); });
    const RequestCondition* hopeless = nullptr;
    // What a condition says of a set, it does not say of each member.
    for (const RequestCondition& condition : problem_.request.conditions) {
      if (choice.isSet() ||
          !anyPart(*condition.expr, [&](const Expr& part) { return &part == choice.variable; }))
        continue;
      const std::vector<OfferId> admitted = passing(
          choice, choice.domain, [&](OfferId /*offer*/) { return evaluator_.evaluate(*condition.expr); });
      counts_.push_back({condition.origin, fmt::format("For `{}`, this condition matches {}.", choice.name,
                                                       share(choice, admitted))});
      hopeless = !hopeless && admitted.empty() ? &condition : hopeless;
      std::erase_if(suitable, [&](OfferId offer) { return !std::ranges::binary_search(admitted, offer); });
    }
    if (!choice.isPlace())
      counts_.push_back(
          {choice.origin, fmt::format("`{}` matches {}.", choice.name, share(choice, suitable))});

    if (hopeless && !choice.domain.empty())
      reportCondition(choice, *hopeless);
    else if (const uint64_t all = unitsOf(choice.domain); all < choice.least)
      analysis_.findings.report(Code::FitsNowhere, choice.origin, "'{}' needs {}, but has {} to choose from",
                                choice.name, choice.least, counted(all, nounOf(choice)));
    else if (unitsOf(suitable) < choice.least)
      analysis_.findings
          .report(Code::FitsNowhere, choice.origin,
                  "'{}' needs {}, but its conditions and the owners' policies leave {}", choice.name,
                  choice.least, share(choice, suitable))
          .help("'rslc why' finds the nearest change that helps");
    evaluator_.unbind(*choice.variable);
  }

private:
  std::vector<OfferId> passing(const Choice& choice, llvm::ArrayRef<OfferId> offers,
                               llvm::function_ref<Evaluation(OfferId)> test) {
    std::vector<OfferId> passed;
    for (const OfferId offer : offers) {
      if (!choice.isSet())
        evaluator_.bind(*choice.variable, offer);
      if (!test(offer).isRefuted())
        passed.push_back(offer);
    }
    return passed;
  }

  uint64_t unitsOf(llvm::ArrayRef<OfferId> offers) const {
    uint64_t units = 0;
    for (const OfferId offer : offers)
      units += offers_.unitsOf(offer);
    return units;
  }

  llvm::StringRef nounOf(const Choice& choice) const {
    return choice.domain.empty() || offers_.nodeOf(choice.domain.back()) ? "machine" : "resource";
  }
  std::string share(const Choice& choice, llvm::ArrayRef<OfferId> offers) const {
    return shareOf(unitsOf(offers), unitsOf(choice.domain), nounOf(choice));
  }

  void reportCondition(const Choice& choice, const RequestCondition& condition) {
    Diagnostic& diagnostic =
        analysis_.findings.report(Code::FitsNowhere, condition.origin ? condition.origin : choice.origin,
                                  "'{}' needs {}, which holds on no {}", choice.name,
                                  condition.origin ? analysis_.text(condition.origin).str()
                                                   : requestText(*condition.expr, problem_.environment.exprs),
                                  nounOf(choice));
    OfferId best;
    double amount = 0;
    for (const OfferId offer : condition.measure ? choice.domain : llvm::ArrayRef<OfferId>()) {
      evaluator_.bind(*choice.variable, offer);
      const std::optional<double> found = evaluator_.evaluate(*condition.measure).number();
      if (found && (!best || (condition.wantsMore ? *found > amount : *found < amount)))
        std::tie(best, amount) = std::pair(offer, *found);
    }
    if (!best)
      return;
    const Expr& measure =
        condition.measure->op == Op::Scale ? condition.measure->operand(0) : *condition.measure;
    const Node* node = measure.op == Op::Select ? offers_.nodeOf(best) : nullptr;
    const WrittenAmount offer =
        node ? amountAsWritten(analysis_, *node, measure.name.text(), amount, condition.dimension)
             : amountAsWritten(analysis_, SourceRange(), "", amount, condition.dimension);
    diagnostic.message +=
        fmt::format("; the {} that any has is {}", condition.wantsMore ? "most" : "least", offer.text);
    diagnostic.note(offer.range, fmt::format("'{}' has that", offers_.nameOf(best)));
  }

  Analysis& analysis_;
  const RequestProblem& problem_;
  const Offers& offers_;
  RequestEvaluator evaluator_;
  std::vector<MatchCount>& counts_;
};

} // namespace

void checkPicks(Analysis& analysis, const Request& request, const Program& program, const Network& network,
                std::vector<MatchCount>& counts) {
  // A file of requests alone gets its pool from another.
  if (program.pool.resources().empty() && llvm::all_of(program.pool.nodes(), std::mem_fn(&Node::isAnywhere)))
    return;
  const Offers offers(program.pool, program.ports);
  const Holdings holdings;
  const RequestProblem problem{request, offers, network, holdings, analysis.compilation.environment};
  PickChecker checker(analysis, problem, counts);
  for (const Choice& choice : request.choices)
    checker.check(choice);
}

} // namespace rsl
