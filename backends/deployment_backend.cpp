#include "backends/deployment_backend.h"

namespace rsl {

std::string PlannedDeployment::describeValues(const PlannedAction& action) const {
  const Operator& op = operatorOf(action);
  std::vector<std::string> parts;
  auto add = [&](llvm::ArrayRef<PortSlot> slots, llvm::ArrayRef<Value> values) {
    for (const auto [slot, value] : llvm::zip(slots, values))
      if (!value.isUndefined())
        parts.push_back(fmt::format("{} {}", printable(slot.variable.text()),
                                    formatValue(value, deployment.propertyOf(slot).dimension)));
  };
  add(op.inputSlots, action.inputs);
  if (!op.isCross())
    add(op.outputSlots, action.outputs);
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::pair<ZoneId, ZoneId> PlannedDeployment::endsOf(const PlannedAction& crossing) const {
  const Link& link = pool.links()[linkAt(crossing.move.spot, pool)];
  return crossing.move.backwards ? std::pair(link.to, link.from) : std::pair(link.from, link.to);
}

std::string formatAttribute(Value value, const SpotAttribute& attribute) {
  return formatValue(value.isNumber() ? Value::real(attribute.unit.toBase(value.asReal())) : value,
                     attribute.unit.dimension);
}

} // namespace rsl
