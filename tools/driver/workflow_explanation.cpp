#include "tools/driver/workflow_explanation.h"

#include "planner/explain/task_query.h"

#include <cmath>

namespace rsl {
namespace {

constexpr size_t MostTasksExplained = 5;

void explainTask(Session& session, const Workflow& workflow, TaskQueries& queries, TaskId task) {
  const MatchQuery query = queries.queryFor(task);
  print(session.out(), "Task '{}' fits {} of {}.\n{}", printable(workflow.tasks[task].name),
        queries.nodesFor(task), counted(query.machines.size(), "node"),
        reportOf(explain(query, session.compilation().environment), query));
}

TaskId taskNamed(const Workflow& workflow, llvm::StringRef name) {
  NearMiss nearMiss(name);
  for (const TaskId task : workflow.tasks.ids()) {
    if (workflow.tasks[task].name == name)
      return task;
    nearMiss.offer(workflow.tasks[task].name);
  }
  throw UsageError{
      fmt::format("there is no task '{}'{}", name,
                  nearMiss.best().empty() ? "" : fmt::format("; did you mean '{}'?", nearMiss.best()))};
}

/// Explains one task of each declaration that has some that fit nowhere. Returns whether there is one.
bool explainUnplaceable(Session& session, const Workflow& workflow, TaskQueries& queries) {
  std::set<SourceRange> declarations;
  for (const TaskId task : queries.hardestTasks()) {
    const SourceRange origin = workflow.tasks[task].origin;
    if (declarations.contains(origin) || queries.nodesFor(task) > 0)
      continue;
    declarations.insert(origin);
    session.out() << (declarations.size() > 1 ? "\n" : "");
    if (declarations.size() > MostTasksExplained) {
      session.out() << "More tasks fit no node; choose one with --task.\n";
      break;
    }
    explainTask(session, workflow, queries, task);
  }
  return !declarations.empty();
}

class LimitsExplainer {
public:
  LimitsExplainer(Session& session, const Workflow& workflow, const Network& network,
                  llvm::StringRef currency, const SchedulingStrategy& strategy, const SearchOptions& options)
      : out_(session.out()), workflow_(workflow), network_(network), currency_(currency), options_(options),
        strategy_(strategy), eligibility_(workflow, network, session.compilation().environment) {}

  void explain() {
    const double deadline = workflow_.deadline;
    const double budget = workflow_.budget;
    const SchedulingOutcome outcome = planWithin(deadline, budget);
    if (hasPlan(outcome)) {
      print(out_, "Every task fits some node, and there is a plan: makespan {}, cost {}.\n",
            formatDuration(outcome.plan.makespan), formatMoney(outcome.plan.cost, currency_));
      return;
    }
    print(out_, "Every task fits some node, but {}.\n\nNearest change:\n", outcome.reason);

    // With no deadline the planner minimises time, and with a distant one, cost.
    constexpr double Distant = 1e12;
    bool found = deadline != Unlimited && suggest(planWithin(Unlimited, budget), true, false);
    found |= budget != Unlimited && suggest(planWithin(std::min(deadline, Distant), Unlimited), false, true);
    found = found || (deadline != Unlimited && budget != Unlimited &&
                      suggest(planWithin(Unlimited, Unlimited), true, true));
    if (!found)
      print(out_, "  {}\n", outcome.advice);
  }

private:
  static bool hasPlan(const SchedulingOutcome& outcome) {
    return outcome.verdict == Verdict::Optimal || outcome.verdict == Verdict::Feasible;
  }

  SchedulingOutcome planWithin(double deadline, double budget) {
    workflow_.deadline = deadline;
    workflow_.budget = budget;
    return scheduleWorkflow(SchedulingProblem(workflow_, network_, eligibility_), strategy_, options_,
                            currency_);
  }

  /// Prints the limits that the outcome's plan meets, rounded up. Returns whether it has one.
  bool suggest(const SchedulingOutcome& outcome, bool movesDeadline, bool movesBudget) {
    if (!hasPlan(outcome))
      return false;
    auto roundedUp = [](double amount, double steps) {
      return shortestText(std::ceil((amount * steps) - 1e-9) / steps);
    };
    std::vector<std::string> limits;
    if (movesDeadline)
      limits.push_back(fmt::format("deadline = {} s", roundedUp(outcome.plan.makespan, 10)));
    if (movesBudget)
      limits.push_back(fmt::format(
          "budget = {} {}", roundedUp(outcome.plan.cost, outcome.plan.cost < 1 ? 1e4 : 100), currency_));
    print(out_, "  at {} there is a plan\n", listed(limits));
    return true;
  }

  llvm::raw_ostream& out_;
  /// A copy, whose limits are varied.
  Workflow workflow_;
  const Network& network_;
  llvm::StringRef currency_;
  const SearchOptions& options_;
  const SchedulingStrategy& strategy_;
  Eligibility eligibility_;
};

} // namespace

void explainWorkflow(Session& session, const Workflow& workflow, const Network& network,
                     llvm::StringRef currency, const SchedulingStrategy& strategy,
                     const SearchOptions& options) {
  TaskQueries queries(workflow, network, session.compilation());
  if (const std::optional<llvm::StringRef> name = session.commandLine().value("--job"))
    explainTask(session, workflow, queries, taskNamed(workflow, *name));
  else if (!explainUnplaceable(session, workflow, queries))
    LimitsExplainer(session, workflow, network, currency, strategy, options).explain();
}

} // namespace rsl
