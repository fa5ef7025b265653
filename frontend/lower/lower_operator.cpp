#include "frontend/lower/lower_operator.h"

#include "frontend/lower/formula_reader.h"
#include "ir/model/rewriting.h"

namespace rsl {
namespace {

class FormulaLowering {
public:
  FormulaLowering(Expander& expander, Operator& op, Deployment& deployment)
      : expander_(expander), values_(expander), formulas_(expander),
        exprs_(expander.compilation().environment.exprs), op_(op), deployment_(deployment) {}

  void lower(llvm::ArrayRef<Entity*> bodies) {
    using enum StatementKind;
    if (op_.isCross())
      for (PortSlot& slot : op_.outputSlots)
        slot.value = formula(exprs_.name(slot.variable), op_.origin);
    for (Entity* body : bodies)
      expander_.forEach(*body, {Condition, Effect, Cost}, [&](Site site) {
        site_ = site;
        readsInput_ = false;
        bound_.clear();
        if (site.statement->kind == Effect)
          addEffect();
        else if (!isGiven())
          site.statement->kind == Cost ? addCost() : addCondition();
      });
    if (!op_.cost.expr)
      op_.cost = formula(exprs_.literal(Value::real(isGiven() ? 0 : 1)), op_.origin);
  }

private:
  bool isGiven() const { return op_.role == Operator::Role::Given; }

  Formula formula(const Expr* expr, SourceRange origin) { return {expr, forgiving(*expr, exprs_), origin}; }

  void addCondition() {
    const Evaluated item = values_.evaluated(site_, site_.statement->value, "condition");
    const Value value = item.value;
    if (formulas_.isCondition(item) && (value.isLate() || truthOf(value) != Truth::True))
      op_.conditions.push_back(formula(bind(value), item.syntax->range));
  }

  void addCost() {
    const Evaluated item = values_.evaluated(site_, site_.statement->value, "cost");
    if (!formulas_.agrees(item, deployment_.costDimension) ||
        (!item.value.isLate() && !values_.amount(item, item.value.dimension())))
      return;
    const Expr* term = bind(item.value);
    op_.cost =
        formula(op_.cost.expr ? exprs_.make(Op::Add, {op_.cost.expr, term}) : term, item.syntax->range);
  }

  void addEffect() {
    const Value target = expander_.evaluate(site_, site_.statement->value);
    const Expr* name = FormulaReader::changedBy(target);
    if (name && formulas_.isOfSpot(*name))
      return addSpotEffect(attributeNamed(name->name), target.dimension());
    if (PortSlot* slot = name ? slotIn(op_.outputSlots, *name) : nullptr)
      return addOutputEffect(*slot);
    if (target.isPoison() || (name && reportUnknownProperty(*name)))
      return;
    formulas_.refuseTarget(
        site_, op_.isCross() ? "it can change a property of the interface, or an attribute of 'link'"
                             : "it can set a property of a port that the component implements, or change an "
                               "attribute of 'node'");
  }

  /// Null after an error.
  const Expr* rightSide(llvm::StringRef what, Dimension& dimension) {
    const Expr* value = formulas_.rightSide(site_, what, dimension);
    return value ? bind(*value) : nullptr;
  }

  void addOutputEffect(PortSlot& slot) {
    const Statement& effect = *site_.statement;
    const Expr* value = rightSide(slot.variable.text(),
                                  deployment_.interfaces[slot.interface].properties[slot.property].dimension);
    if (!value)
      return;
    if (effect.update && !slot.value.expr)
      expander_.reporter()
          .report(site_, Code::BadValue, effect.value.range, "'{}' has no value to change yet", slot.variable)
          .help("set it with '='");
    else if (isGiven() && readsInput_)
      expander_.reporter()
          .report(site_, Code::BadValue, effect.second.range,
                  "this reads an input, so '{}' cannot be given: nothing feeds it", op_.name)
          .note(op_.origin, "it is given here");
    else
      slot.value = formula(effect.update ? exprs_.make(*effect.update, {slot.value.expr, value}) : value,
                           effect.range);
  }

  void addSpotEffect(SpotAttributeId id, Dimension dimension) {
    const Statement& effect = *site_.statement;
    const SpotAttribute attribute = deployment_.attributes[id];
    const Expr* value = rightSide(attribute.variable.text(), dimension);
    if (!value || (isGiven() && readsInput_))
      return;
    auto earlier = llvm::find_if(op_.effects, [&](const SpotEffect& each) { return each.attribute == id; });
    if (earlier == op_.effects.end())
      earlier = op_.effects.insert(earlier, {id, {exprs_.name(attribute.variable)}});
    earlier->value =
        formula(formulas_.attributeAfter(effect, earlier->value.expr, value, attribute.unit), effect.range);
  }

  SpotAttributeId attributeNamed(Symbol name) {
    const bool ofLink = op_.isCross();
    SpotAttributeId id;
    for (const SpotAttributeId each : deployment_.attributes.ids())
      if (deployment_.attributes[each].ofLink == ofLink &&
          deployment_.attributes[each].name.sameIgnoringCase(name))
        id = each;
    if (!id)
      id = deployment_.attributes.add(
          {name, Symbol(fmt::format("{}.{}", ofLink ? "link" : "node", name)), ofLink,
           expander_.unitOfAttribute(ofLink ? Party::Link : Party::Machine, name).value_or(Unit())});
    if (!llvm::is_contained(op_.reads, id))
      op_.reads.push_back(id);
    return id;
  }

  static PortSlot* slotIn(std::vector<PortSlot>& slots, const Expr& expr) {
    const bool isSelection = expr.op == Op::Select && expr.operand(0).op == Op::Name;
    if (!isSelection && expr.op != Op::Name)
      return nullptr;
    const Symbol name =
        isSelection ? Symbol(fmt::format("{}.{}", expr.operand(0).name, expr.name)) : expr.name;
    const auto found = llvm::find_if(slots, [&](const PortSlot& slot) { return slot.variable == name; });
    return found == slots.end() ? nullptr : &*found;
  }

  /// Where the statement has `expr`, or else the statement.
  SourceRange rangeOf(const Expr& expr) const {
    SourceRange range = site_.statement->range;
    site_.statement->forEachExpr([&](const ExprSyntax& syntax) {
      if (const ExprSyntax* found = syntax.find(&expr))
        range = found->range;
    });
    return range;
  }

  /// Returns whether `expr` selects from a port what its interface does not have.
  bool reportUnknownProperty(const Expr& expr) {
    if (expr.op != Op::Select || expr.operand(0).op != Op::Name || slotIn(op_.inputSlots, expr))
      return false;
    for (const Port& port : llvm::concat<Port>(op_.inputs, op_.outputs)) {
      if (port.name != expr.operand(0).name)
        continue;
      const Interface& interface = deployment_.interfaces[port.interface];
      NearMiss nearMiss(expr.name.text());
      for (const Property& property : interface.properties)
        nearMiss.offer(property.name.text());
      expander_.reporter()
          .report(site_, Code::UnknownName, rangeOf(expr), "'{}' has no property '{}'", interface.name,
                  expr.name)
          .suggest(nearMiss);
      return true;
    }
    return false;
  }

  const Expr* bind(Value value) { return bind(*expander_.evaluator().lift(value)); }

  /// Replaces the selections from ports and from the spot with the operator's variables.
  const Expr* bind(const Expr& expr) {
    if (const Expr* known = bound_.lookup(&expr))
      return known;
    const Expr* result = bindAnew(expr);
    return bound_[&expr] = result;
  }

  const Expr* bindAnew(const Expr& expr) {
    if (const PortSlot* slot = slotIn(op_.inputSlots, expr)) {
      readsInput_ = true;
      return exprs_.name(slot->variable);
    }
    if (formulas_.isOfSpot(expr))
      return exprs_.name(deployment_.attributes[attributeNamed(expr.name)].variable);
    if (const PortSlot* slot = slotIn(op_.outputSlots, expr))
      expander_.reporter()
          .report(site_, Code::BadValue, rangeOf(expr),
                  "'{}' is an output, which has no value before the action", slot->variable)
          .help("name its formula with 'let', and use that in both places");
    else
      reportUnknownProperty(expr);
    op_.readsWholeSpot |= &expr == otherParty(exprs_);
    if (expr.op == Op::Scale && expr.literal.asReal() == 1 && slotIn(op_.inputSlots, expr.operand(0)))
      return bind(expr.operand(0));
    llvm::SmallVector<const Expr*> operands;
    for (const Expr* operand : expr.operands)
      operands.push_back(bind(*operand));
    return exprs_.withOperands(expr, operands);
  }

  Expander& expander_;
  ValueReader values_;
  FormulaReader formulas_;
  ExprPool& exprs_;
  Operator& op_;
  Deployment& deployment_;

  // Of the statement at hand.
  Site site_;
  bool readsInput_ = false;
  llvm::DenseMap<const Expr*, const Expr*> bound_;
};

} // namespace

void lowerFormulas(Expander& expander, llvm::ArrayRef<Entity*> bodies, Operator& op, Deployment& deployment) {
  FormulaLowering(expander, op, deployment).lower(bodies);
}

} // namespace rsl
