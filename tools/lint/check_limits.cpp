// Deadlines and budgets that the planner's bounds rule out.
#include "planner/schedule/bounds.h"
#include "tools/lint/amounts.h"
#include "tools/lint/checks.h"

namespace rsl {

void checkLimits(Analysis& analysis, const Workflow& workflow, const Network& network,
                 llvm::StringRef currency) {
  const double deadline = workflow.deadline;
  const double budget = workflow.budget;
  if ((deadline == Unlimited && budget == Unlimited) || workflow.tasks.empty())
    return;
  const Eligibility eligibility(workflow, network, analysis.compilation.environment);
  const SchedulingProblem problem(workflow, network, eligibility);
  if (const TaskId task = problem.strandedTask()) {
    analysis.findings.report(Code::Infeasible, workflow.tasks[task].origin,
                             "wherever '{}' runs, there is no route for some of its data",
                             workflow.tasks[task].name);
    return;
  }

  // The bound on one limit given the other takes too long to wait for, but in a small workflow.
  constexpr size_t MostTasksForBoth = 1000;
  const bool triesBoth =
      deadline < Unlimited && budget < Unlimited && workflow.tasks.size() <= MostTasksForBoth;
  SearchOptions options;
  options.effort = 0;
  const Bounds bounds = findBounds(problem.aimedAt(triesBoth ? problem.aim() : Aim()), options);

  const WrittenAmount time =
      amountAsWritten(analysis, workflow.origin, "deadline", deadline, dimensions::Time);
  if (clearlyLess(deadline, bounds.leastTime))
    analysis.findings
        .report(Code::Infeasible, time.range ? time.range : workflow.origin,
                "no plan meets the deadline of {}: the workflow takes at least {}", time.text,
                formatDuration(bounds.leastTime))
        .help("allow more time, or add faster nodes");
  const bool needsBoth = atMost(bounds.leastCost, budget);
  const double leastCost = triesBoth && needsBoth ? bounds.objective : bounds.leastCost;
  if (!clearlyLess(budget, leastCost))
    return;
  const WrittenAmount money = amountAsWritten(analysis, workflow.origin, "budget", budget, dimensions::Money);
  analysis.findings
      .report(Code::Infeasible, money.range ? money.range : workflow.origin,
              "no plan meets the budget of {}: {}the workflow costs at least {}", money.text,
              needsBoth ? fmt::format("within {} ", time.text) : "", formatMoney(leastCost, currency))
      .help(needsBoth ? "allow more time, or more money" : "allow more money, or add cheaper nodes");
}

} // namespace rsl
