#include "ir/model/admission.h"

#include "ir/expr/printer.h"
#include "ir/model/resources.h"
#include "ir/support/limits.h"

namespace rsl {
namespace {

Fit fitBySize(const Demand& demand, const Node& node) {
  if (node.count == 0)
    return {Refusal::NoMachines};
  if (node.cpus == 0)
    return {Refusal::Size, Cores};
  for (const auto [index, kind] : llvm::enumerate(ResourceKinds))
    if (!atMost(demand.*kind.needed, node.*kind.offered))
      return {Refusal::Size, static_cast<uint32_t>(index)};
  return {};
}

} // namespace

std::string describeAbsence(const Expr& expr, const Node& node) {
  Symbol absent;
  anyPart(expr, [&](const Expr& part) {
    const bool isOfNode = part.op == Op::Select && part.operand(0).name.text() == "TARGET";
    absent = isOfNode && !node.ad->find(part.name) ? part.name : Symbol();
    return static_cast<bool>(absent);
  });
  if (!absent)
    return "";
  NearMiss nearMiss(absent.text());
  for (const Symbol name : node.ad->names())
    nearMiss.offer(name.text());
  return fmt::format(", since the node has no '{}'{}", absent,
                     nearMiss.best().empty() ? "" : fmt::format("; did you mean '{}'?", nearMiss.best()));
}

std::string describeRefusal(const Fit& fit, const TaskClass& tasks, const Node& node, const Pool& pool) {
  switch (fit.refusal) {
  case Refusal::None: break;
  case Refusal::NoMachines: return "there are no machines";
  case Refusal::Size: {
    const ResourceKind& kind = ResourceKinds[fit.culprit];
    return fmt::format("it needs {}, and a machine has {}", kind.describe(tasks.demand().*kind.needed),
                       kind.amount(node.*kind.offered));
  }
  case Refusal::HoldCount: {
    const Resource& resource = pool.resource(tasks.holds[fit.culprit].resource);
    return fmt::format("it holds {} of '{}', whose count is {}", tasks.holds[fit.culprit].count,
                       resource.name, shortestText(resource.count));
  }
  case Refusal::HoldPolicy:
    return fmt::format("it holds '{}', whose Requirements do not accept it",
                       pool.resource(tasks.holds[fit.culprit].resource).name);
  case Refusal::Condition:
    return fmt::format("its condition {} is not true{}", toText(*tasks.conditions[fit.culprit].expr),
                       describeAbsence(*tasks.conditions[fit.culprit].expr, node));
  case Refusal::Policy: return "the node's Requirements do not accept it";
  case Refusal::NoRuntime:
    return "its run time has no value" + (tasks.runtime ? describeAbsence(*tasks.runtime, node) : "");
  }
  return "";
}

Value Admission::evaluate(const Expr& expr, const TaskClass& tasks, const Node& node, uint32_t attempt) {
  static const Symbol attemptName("attempt");
  scratch_.reset();
  evaluator_.pair(tasks.ad, node.ad);
  const Variable scope(tasks.ad, attemptName, Value::integer(attempt));
  return evaluator_.evaluate(expr, &scope);
}

bool Admission::accepts(const Ad& owner, const TaskClass& tasks) {
  static const Symbol requirements("Requirements");
  scratch_.reset();
  evaluator_.pair(tasks.ad, &owner);
  return !owner.find(requirements) ||
         truthOf(evaluator_.evaluateAttribute(owner, requirements)) == Truth::True;
}

Fit Admission::fit(const TaskClass& tasks, const Node& node, uint32_t attempt) {
  for (const auto [index, hold] : llvm::enumerate(tasks.holds)) {
    const Resource& resource = pool_.resource(hold.resource);
    if (hold.count > resource.count)
      return {Refusal::HoldCount, static_cast<uint32_t>(index)};
    if (!accepts(*resource.ad, tasks))
      return {Refusal::HoldPolicy, static_cast<uint32_t>(index)};
  }
  if (const Fit bySize = fitBySize(tasks.demand(), node); !bySize.admitted())
    return bySize;

  if (!node.isAnywhere) {
    for (const auto [index, condition] : llvm::enumerate(tasks.conditions))
      if (truthOf(evaluate(*condition.expr, tasks, node, attempt)) != Truth::True)
        return {Refusal::Condition, static_cast<uint32_t>(index)};
    if (!accepts(*node.ad, tasks))
      return {Refusal::Policy};
  }

  if (!tasks.runtime) {
    const double speed = tasks.scalesWithSpeed ? node.speed : 1;
    return {.refusal = speed > 0 ? Refusal::None : Refusal::NoRuntime, .speed = speed};
  }
  const Value time = evaluate(*tasks.runtime, tasks, node, attempt);
  if (!time.isNumber() || std::isnan(time.asReal()) || time.asReal() < 0 || time.asReal() > LargestFigure)
    return {Refusal::NoRuntime};
  return {.fixedTime = time.asReal(), .speed = Unlimited};
}

const Fit& FitCache::of(TaskId task, NodeId node) {
  const auto [known, isNew] = fits_.try_emplace({workflow_.tasks[task].taskClass.index(), node.index()});
  if (isNew)
    known->second = admission_.fit(workflow_.classOf(task), pool_.nodes()[node]);
  return known->second;
}

} // namespace rsl
