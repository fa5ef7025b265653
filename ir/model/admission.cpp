#include "ir/model/admission.h"

#include "ir/expr/printer.h"
#include "ir/support/limits.h"

namespace rsl {
namespace {

Refusal refusalBySize(const Demand& demand, const Node& node) {
  if (node.count == 0)
    return Refusal::NoMachines;
  if (!atMost(demand.cpus, node.cpus) || node.cpus == 0)
    return Refusal::Cpus;
  if (!atMost(demand.memory, node.memory))
    return Refusal::Memory;
  if (!atMost(demand.disk, node.disk))
    return Refusal::Disk;
  return atMost(demand.gpus, node.gpus) ? Refusal::None : Refusal::Gpus;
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

std::string describeRefusal(const Fit& fit, const TaskClass& tasks, const Node& node) {
  const Demand& demand = tasks.demand();
  auto lacks = [](const std::string& needed, const std::string& present) {
    return fmt::format("it needs {}, and a machine has {}", needed, present);
  };
  switch (fit.refusal) {
  case Refusal::None: break;
  case Refusal::NoMachines: return "there are no machines";
  case Refusal::Cpus:
    return lacks(shortestText(demand.cpus) + (demand.cpus == 1 ? " core" : " cores"),
                 shortestText(node.cpus));
  case Refusal::Memory: return lacks(formatBytes(demand.memory) + " of memory", formatBytes(node.memory));
  case Refusal::Disk: return lacks(formatBytes(demand.disk) + " of disk", formatBytes(node.disk));
  case Refusal::Gpus:
    return lacks(shortestText(demand.gpus) + (demand.gpus == 1 ? " GPU" : " GPUs"), shortestText(node.gpus));
  case Refusal::Condition:
    return fmt::format("its condition {} is not true{}", toText(*tasks.conditions[fit.condition].expr),
                       describeAbsence(*tasks.conditions[fit.condition].expr, node));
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

Fit Admission::fit(const TaskClass& tasks, const Node& node, uint32_t attempt) {
  static const Symbol requirements("Requirements");
  if (const Refusal refusal = refusalBySize(tasks.demand(), node); refusal != Refusal::None)
    return {refusal};

  if (!node.isAnywhere) {
    for (const auto [index, condition] : llvm::enumerate(tasks.conditions))
      if (truthOf(evaluate(*condition.expr, tasks, node, attempt)) != Truth::True)
        return {Refusal::Condition, static_cast<uint32_t>(index)};
    scratch_.reset();
    evaluator_.pair(tasks.ad, node.ad);
    if (node.ad->find(requirements) &&
        truthOf(evaluator_.evaluateAttribute(*node.ad, requirements)) != Truth::True)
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

} // namespace rsl
