#include "backends/deployment_backend.h"
#include "backends/text/table.h"

namespace rsl {
namespace {

std::string describeStep(const PlannedDeployment& planned, const PlannedAction& action) {
  const Operator& op = planned.operatorOf(action);
  if (op.isCross()) {
    const auto [from, to] = planned.endsOf(action);
    return fmt::format("Send {} from {} to {}", op.name, planned.pool.zones()[from],
                       planned.pool.zones()[to]);
  }
  return fmt::format("{} {} on {}", op.role == Operator::Role::Given ? "Given" : "Place", op.name,
                     planned.pool.nodes()[NodeId(action.move.spot.index())].name);
}

void printSteps(const PlannedDeployment& planned, llvm::raw_ostream& out) {
  const size_t numberWidth = std::to_string(planned.plan.actions.size() - 1).size();
  for (const auto [number, action] : llvm::enumerate(planned.plan.actions)) {
    print(out, "  {:{}}. {}", number, numberWidth, printable(describeStep(planned, action)));
    std::vector<std::string> feeds;
    for (const Feed& feed : action.feeds)
      feeds.push_back(std::to_string(feed.action));
    if (!feeds.empty())
      out << ", fed by " << listed(feeds);
    if (const std::string values = planned.describeValues(action); !values.empty())
      out << ": " << values;
    if (planned.operatorOf(action).role != Operator::Role::Given)
      print(out, " (cost {})", formatValue(Value::real(action.cost), planned.deployment.costDimension));
    out << '\n';
  }
}

void printReservations(const PlannedDeployment& planned, llvm::raw_ostream& out) {
  TextTable table("llrr");
  table.addRow({"Where", "What", "Reserved", "Left"});
  bool isEmpty = true;
  for (const SpotId spot : idsBelow<SpotId>(planned.before.spotCount())) {
    for (const auto [attribute, before, after] :
         llvm::zip(planned.deployment.attributes, planned.before.at(spot), planned.after.at(spot))) {
      if (!before.isNumber() || !after.isNumber() || !clearlyLess(after.asReal(), before.asReal()))
        continue;
      const double taken = before.asReal() - after.asReal();
      table.addRow(
          {describeSpot(spot, planned.pool), attribute.name.text().str(),
           formatAttribute(Value::real(taken), attribute),
           formatAttribute(nearlyEqual(taken, before.asReal()) ? Value::real(0) : after, attribute)});
      isEmpty = false;
    }
  }
  if (!isEmpty)
    table.print(out << '\n');
}

} // namespace

void printDeploymentReport(const PlannedDeployment& planned, llvm::raw_ostream& out) {
  const DeploymentPlan& plan = planned.plan;
  const std::string gap = describeGap(plan.cost, plan.header);
  print(out, "Plan for deployment {}: {}, cost {}{}{}.\n\n", printable(planned.deployment.name),
        counted(plan.actions.size() - planned.deployment.givens.size(), "action"),
        formatValue(Value::real(plan.cost), planned.deployment.costDimension), gap.empty() ? "" : ", ", gap);
  printSteps(planned, out);
  printReservations(planned, out);
}

} // namespace rsl
