#include "frontend/lower/lower_place.h"

#include "frontend/lower/lower_launch.h"
#include "ir/model/rewriting.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace rsl {
namespace {

/// For a comparison with a known amount, notes what is being measured.
void addMeasure(Expander& expander, Site site, const ExprSyntax& syntax, RequestCondition& condition) {
  const Op op = syntax.expr->op;
  if (op < Op::Less || op > Op::GreaterEqual)
    return;
  const Value left = expander.evaluate(site, syntax.operands[0]);
  const Value right = expander.evaluate(site, syntax.operands[1]);
  const auto [measure, amount] = left.isLate() ? std::pair(left, right) : std::pair(right, left);
  if (!measure.isLate() || !amount.isNumber())
    return;
  condition.measure = measure.asExpr();
  condition.dimension = measure.dimension().isUnknown() ? amount.dimension() : measure.dimension();
  condition.wantsMore = (op >= Op::Greater) == left.isLate();
}

/// Returns false if it is known to be false, so that what follows it is never read.
bool addConjuncts(Expander& expander, Site site, const ExprSyntax& syntax,
                  std::vector<RequestCondition>& conditions) {
  if (syntax.expr->op == Op::And)
    return addConjuncts(expander, site, syntax.operands[0], conditions) &&
           addConjuncts(expander, site, syntax.operands[1], conditions);
  const Evaluated item = ValueReader(expander).evaluated(site, syntax, "condition");
  if (!FormulaReader(expander).isCondition(item))
    return false;
  const Value value = item.value;
  if (!value.isLate() && truthOf(value) == Truth::True)
    return true;
  conditions.push_back({expander.evaluator().lift(value), syntax.range});
  if (value.isLate())
    addMeasure(expander, site, syntax, conditions.back());
  return value.isLate();
}

class PlaceLowering final : private PortSource {
public:
  PlaceLowering(Expander& expander, Choice& place)
      : expander_(expander), formulas_(expander), exprs_(expander.compilation().environment.exprs),
        place_(place) {}

  void lower(Site site) {
    const Entity* declared = componentAt(site);
    if (!declared)
      return;
    expander_.setPortSource(this);
    const auto detach = llvm::make_scope_exit([&] { expander_.setPortSource(nullptr); });
    place_.component = declared->name;
    Entity& component = expander_.specialise(*declared, site);
    expander_.forEach(component, {StatementKind::Condition, StatementKind::Effect}, [&](Site each) {
      if (each.statement->kind == StatementKind::Effect)
        addEffect(each);
      else
        lowerCondition(expander_, each, place_.conditions);
    });
    place_.launch = lowerLaunch(expander_, component);
    std::erase_if(place_.conditions, [&](const RequestCondition& each) { return readsPort(*each.expr); });
    for (RequestCondition& condition : place_.conditions) {
      condition.expr = onMachine(*condition.expr);
      // What a machine has left is no function of the choices alone.
      condition.measure = nullptr;
    }
  }

private:
  const Entity* componentAt(Site site) {
    const NameSyntax type = site.statement->type;
    const Value value = expander_.evaluate(site, {exprs_.name(type.symbol), type.range});
    if (value.isHandle() && value.asHandle<Entity>().is(StatementKind::Component))
      return &value.asHandle<Entity>();
    if (!value.isPoison())
      expander_.reporter()
          .report(site, Code::BadValue, type.range, "'{}' is not a component here", type.symbol)
          .help("a component is declared without indexes, and nothing nearer may have its name");
    return nullptr;
  }

  bool readsPort(const Expr& expr) const {
    return anyPart(expr, [&](const Expr& part) { return ports_.contains(&part); });
  }

  const Expr* onMachine(const Expr& expr) {
    return rewritten(expr, exprs_, [&](const Expr& part) -> const Expr* {
      if (formulas_.isOfSpot(part))
        return makeCurrentAttribute(place_.variable, part.name, exprs_);
      return &part == otherParty(exprs_) ? place_.variable : nullptr;
    });
  }

  void addEffect(Site site) {
    const Statement& effect = *site.statement;
    const Value target = expander_.evaluate(site, effect.value);
    const Expr* attribute = FormulaReader::changedBy(target);
    if (target.isPoison() || (attribute && readsPort(*attribute)))
      return;
    if (!attribute || !formulas_.isOfSpot(*attribute))
      return formulas_.refuseTarget(site, "it can change an attribute of 'node'");

    Dimension dimension = target.dimension();
    const Expr* operand = formulas_.rightSide(site, fmt::format("node.{}", attribute->name), dimension);
    if (!operand || readsPort(*operand))
      return;
    const Unit unit = expander_.unitOfAttribute(Party::Machine, attribute->name).value_or(Unit());
    auto earlier = llvm::find_if(place_.effects, [&](const PlaceEffect& each) {
      return each.attribute.sameIgnoringCase(attribute->name);
    });
    if (earlier == place_.effects.end())
      earlier = place_.effects.insert(earlier, {attribute->name, onMachine(*attribute), effect.range});
    earlier->value = formulas_.attributeAfter(effect, earlier->value, onMachine(*operand), unit);
  }

  Value lateValueOf(Site port) override {
    return Value::late(*ports_.insert(exprs_.name(port.statement->name.symbol)).first);
  }
  std::optional<Unit> unitOf(uint32_t /*role*/, Symbol /*property*/) override { return std::nullopt; }

  Expander& expander_;
  FormulaReader formulas_;
  ExprPool& exprs_;
  Choice& place_;
  llvm::SmallPtrSet<const Expr*, 4> ports_;
};

} // namespace

void lowerCondition(Expander& expander, Site site, std::vector<RequestCondition>& conditions) {
  addConjuncts(expander, site, site.statement->value, conditions);
}

void lowerPlacedComponent(Expander& expander, Site site, Choice& place) {
  PlaceLowering(expander, place).lower(site);
}

} // namespace rsl
