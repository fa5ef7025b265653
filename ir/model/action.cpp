#include "ir/model/action.h"

#include "ir/expr/printer.h"

namespace rsl {
namespace {

const Ad& adAtSpot(SpotId spot, const Pool& pool) {
  const LinkId link = linkAt(spot, pool);
  return *(link ? pool.links()[link].ad : pool.nodes()[NodeId(spot.index())].ad);
}

bool isPropertyValue(Value value) {
  return value.isString() || value.isBoolean() || (value.isNumber() && std::isfinite(value.asReal()));
}

} // namespace

Pool withMachines(const Pool& pool, llvm::ArrayRef<std::pair<NodeId, uint32_t>> machines) {
  Pool spelt = pool;
  for (const auto& [id, number] : machines) {
    Node machine = pool.nodes()[id];
    machine.machine = number;
    spelt.addNode(std::move(machine), pool.zones()[pool.nodes()[id].zone]);
  }
  return spelt;
}

std::string describeMachine(const Node& node, uint32_t machine) {
  return printable(node.name) + (node.count > 1 || machine > 0 ? fmt::format(", machine {}", machine) : "");
}

std::string describeSpot(SpotId spot, const Pool& pool) {
  const LinkId id = linkAt(spot, pool);
  if (!id) {
    const Node& node = pool.nodes()[NodeId(spot.index())];
    return "node " + describeMachine(node, node.machine);
  }
  const Link& link = pool.links()[id];
  return printable(fmt::format("link {} {} {}", pool.zones()[link.from], link.oneWay ? "->" : "--",
                               pool.zones()[link.to]));
}

Whereabouts whereaboutsOf(const Move& move, const Interface& interface, bool isOutput, const Pool& pool) {
  if (const LinkId link = linkAt(move.spot, pool))
    return (isOutput != move.backwards ? pool.links()[link].to : pool.links()[link].from).index();
  return interface.cross ? pool.nodes()[NodeId(move.spot.index())].zone.index() : move.spot.index();
}

SpotState::SpotState(const Deployment& deployment, const Pool& pool, Environment& environment, Arena& arena)
    : spotCount_(pool.nodes().size() + pool.links().size()), width_(deployment.attributes.size()),
      values_(spotCount_ * width_) {
  Evaluator evaluator(environment, arena);
  for (const SpotId spot : idsBelow<SpotId>(spotCount_))
    for (const auto [value, attribute] : llvm::zip(at(spot), deployment.attributes))
      if (attribute.ofLink == static_cast<bool>(linkAt(spot, pool)))
        value = evaluator.evaluateAttribute(adAtSpot(spot, pool), attribute.name);
}

Value ActionEvaluator::evaluate(const Expr& expr, const Move& move, llvm::ArrayRef<Value> inputs,
                                llvm::ArrayRef<Value> attributes) {
  static const Symbol wholeSpot("TARGET");
  const Operator& op = deployment_.operators[move.op];
  llvm::SmallVector<Variable, 8> variables;
  variables.reserve(1 + inputs.size() + op.reads.size());
  variables.emplace_back(nullptr, wholeSpot, Value::ad(&adAtSpot(move.spot, pool_)));
  for (const auto [slot, value] : llvm::zip(op.inputSlots, inputs))
    variables.emplace_back(&variables.back(), slot.variable, value);
  for (const SpotAttributeId id : op.reads)
    variables.emplace_back(&variables.back(), deployment_.attributes[id].variable, attributes[id.index()]);
  return evaluator_.evaluate(expr, &variables.back());
}

ActionResult ActionEvaluator::apply(const Move& move, llvm::ArrayRef<Value> inputs,
                                    llvm::MutableArrayRef<Value> attributes) {
  const Operator& op = deployment_.operators[move.op];
  auto valueOf = [&](const Formula& formula) {
    return evaluate(*formula.forgiving, move, inputs, attributes);
  };
  auto ruledOutBy = [](const Formula& formula) { return ActionResult{&formula, 0, {}}; };
  for (const Formula& condition : op.conditions)
    if (truthOf(valueOf(condition)) != Truth::True)
      return ruledOutBy(condition);

  ActionResult result;
  const Value cost = valueOf(op.cost);
  if (!cost.isNumber() || !std::isfinite(cost.asReal()))
    return ruledOutBy(op.cost);
  result.cost = nearlyEqual(cost.asReal(), 0) ? std::max(0.0, cost.asReal()) : cost.asReal();
  for (const PortSlot& slot : op.outputSlots) {
    const Value value = slot.value.expr ? valueOf(slot.value) : Value();
    // A crossing passes on what it does not change, even a property that was never set.
    const bool isPassedOn = op.isCross() && slot.value.origin == op.origin;
    if (slot.value.expr && !isPassedOn && !isPropertyValue(value))
      return ruledOutBy(slot.value);
    if (value.isNumber())
      result.outputs.push_back(Value::real(value.asReal()));
    else
      result.outputs.push_back(value.isUndefined() ? Value() : value);
  }
  ValueList changed;
  for (const SpotEffect& effect : op.effects)
    if (!isPropertyValue(changed.emplace_back(valueOf(effect.value))))
      return ruledOutBy(effect.value);
  for (const auto [effect, value] : llvm::zip(op.effects, changed))
    attributes[effect.attribute.index()] = value;
  return result;
}

bool isSameValue(Value a, Value b) {
  if (a.isNumber() && b.isNumber())
    return nearlyEqual(a.asReal(), b.asReal());
  return a.isUndefined() ? b.isUndefined() : a.isSameAs(b);
}

bool mayUseAt(const Property& property, Value available, Value used) {
  if (isSameValue(available, used))
    return true;
  if (!available.isNumber() || !used.isNumber())
    return false;
  return used.asReal() < available.asReal() ? property.degradable && atMost(0, used.asReal())
                                            : property.upgradable;
}

bool drawOn(const Interface& interface, llvm::MutableArrayRef<Value> left, llvm::ArrayRef<Value> used) {
  for (const auto [property, rest, share] : llvm::zip(interface.properties, left, used)) {
    if (rest.isError() || !mayUseAt(property, rest, share))
      return false;
    // What must be used whole can be used once.
    if (property.consumed && share.isNumber() && share.asReal() != 0)
      rest = property.degradable ? Value::real(rest.asReal() - share.asReal()) : Value::error();
  }
  return true;
}

void keepStrings(llvm::MutableArrayRef<Value> values, Arena& arena) {
  for (Value& value : values)
    if (value.isString())
      value = Value::string(arena.save(value.asString()));
}

std::string formatValue(Value value, Dimension dimension) {
  if (!value.isNumber())
    return printable(toText(value));
  double amount = value.asReal();
  llvm::StringRef unit = dimension.isUnknown() || dimension.isPlain() ? "" : typicalUnit(dimension);
  if (dimension == dimensions::Time)
    unit = std::abs(amount) < 1 ? "ms" : "s";
  else if (dimension == dimensions::Bandwidth)
    unit = "Mbit/s";
  else if (dimension == dimensions::Data && std::fmod(amount, MiB) != 0)
    unit = std::abs(amount) < 1e9 ? "MB" : "GB";
  if (const std::optional<Unit> parsed = unit.empty() ? std::nullopt : parseUnit(unit))
    amount = parsed->fromBase(amount);
  // A currency is the program's, not the typical one.
  return unit.empty() || dimension.money != 0 ? fmt::format("{:.9g}", value.asReal())
                                              : fmt::format("{:.9g} {}", amount, unit);
}

} // namespace rsl
