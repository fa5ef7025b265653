#include "ir/model/request.h"

#include "ir/expr/builtins/builtin.h"
#include "ir/expr/printer.h"
#include "ir/model/rewriting.h"

namespace rsl {
namespace {

// The leaves are calls that only a host can answer, so the matcher leaves them to the plain evaluator.
Value withoutHost(const BuiltinCall& /*call*/) { return Value::undefined(); }
constexpr Builtin ChoiceLeaf{"choice", 0, 0, Arguments::Unevaluated, withoutHost};
constexpr Builtin OfferLeaf{"offer", 0, 0, Arguments::Unevaluated, withoutHost};
constexpr Builtin CurrentLeaf{"current", 1, 1, Arguments::Unevaluated, withoutHost};
constexpr Builtin MemberLeaf{"connected", 2, 2, Arguments::Unevaluated, withoutHost};
constexpr Builtin MovedLeaf{"moved", 1, 1, Arguments::Unevaluated, withoutHost};
constexpr Builtin StrictLeaf{"strictly", 1, 1, Arguments::Unevaluated, withoutHost};

const Expr* callOfLeaf(const Builtin& leaf, llvm::ArrayRef<const Expr*> operands, ExprPool& exprs) {
  return exprs.make({.op = Op::Call, .name = Symbol(leaf.name), .operands = operands, .builtin = &leaf});
}

} // namespace

const Expr* makeChoiceVariable(Symbol name, int64_t serial, ExprPool& exprs) {
  return exprs.make(
      {.op = Op::Call, .name = name, .literal = Value::integer(serial), .builtin = &ChoiceLeaf});
}

const Expr* makeOfferConstant(Symbol name, OfferId offer, ExprPool& exprs) {
  return exprs.make(
      {.op = Op::Call, .name = name, .literal = Value::integer(offer.index()), .builtin = &OfferLeaf});
}

const Expr* makeCurrentAttribute(const Expr* place, Symbol attribute, ExprPool& exprs) {
  return exprs.make({.op = Op::Call, .name = attribute, .operands = place, .builtin = &CurrentLeaf});
}

const Expr* makeConnectedMember(const Expr* set, const Expr* member, ExprPool& exprs) {
  return callOfLeaf(MemberLeaf, {set, member}, exprs);
}

const Expr* makeMoves(llvm::ArrayRef<const Expr*> places, ExprPool& exprs) {
  llvm::SmallVector<const Expr*> terms;
  for (const Expr* place : places)
    terms.push_back(callOfLeaf(MovedLeaf, place, exprs));
  return exprs.call(Symbol("sum"), exprs.make(Op::EagerList, terms), Dialect::Rsl);
}

const Expr* makeStrict(const Expr* expr, ExprPool& exprs) { return callOfLeaf(StrictLeaf, expr, exprs); }

bool isChoiceVariable(const Expr& expr) { return expr.builtin == &ChoiceLeaf; }
OfferId offerIn(const Expr& expr) {
  return expr.builtin == &OfferLeaf ? OfferId(expr.literal.asInteger()) : OfferId();
}
bool isCurrentAttribute(const Expr& expr) { return expr.builtin == &CurrentLeaf; }
bool isMoved(const Expr& expr) { return expr.builtin == &MovedLeaf; }
bool isStrict(const Expr& expr) { return expr.builtin == &StrictLeaf; }

const Expr* connectedEndOf(const Expr& argument) {
  return argument.builtin == &MemberLeaf ? argument.operands[0] : &argument;
}
const Expr* placeOf(const Expr& argument) {
  return argument.builtin == &MemberLeaf ? argument.operands[1] : &argument;
}

const Expr* asDeclared(const Expr& expr, ExprPool& exprs, llvm::function_ref<bool(const Expr&)> isMeant) {
  return rewritten(expr, exprs, [&](const Expr& part) {
    return isCurrentAttribute(part) && isMeant(part) ? exprs.make(Op::Select, part.operands, part.name)
                                                     : nullptr;
  });
}

std::string requestText(const Expr& expr, ExprPool& exprs) {
  const Expr* plain = rewritten(
      expr, exprs, [](const Expr& part) { return part.builtin == &MemberLeaf ? placeOf(part) : nullptr; });
  return toText(*rewritten(*plain, exprs, [&](const Expr& part) -> const Expr* {
    if (isCurrentAttribute(part))
      return exprs.make(Op::Select, exprs.name(Symbol("node")), part.name);
    return isChoiceVariable(part) || offerIn(part) ? exprs.name(part.name) : nullptr;
  }));
}

void addLayers(AdBuilder& ad, std::initializer_list<const Ad*> layers) {
  for (const Ad* layer : layers)
    if (layer)
      for (const auto [name, value] : llvm::zip(layer->names(), layer->values()))
        ad.set(name, value);
}

const Ad* withChoices(const Ad& ad, llvm::ArrayRef<Choice> choices, Arena& arena) {
  AdBuilder builder(arena);
  addLayers(builder, {&ad});
  for (const Choice& choice : choices)
    builder.set(Symbol(choice.name), Value::code(choice.variable));
  return builder.finish();
}

Unit Choice::unitOf(Symbol attribute) const {
  const auto found =
      llvm::find_if(units, [&](const auto& each) { return each.first.sameIgnoringCase(attribute); });
  return found == units.end() ? Unit() : found->second;
}

std::vector<Criterion> Request::criteria() const {
  std::vector<Criterion> all = tiebreaks;
  if (objective)
    all.insert(all.begin(), {objective, maximizes, dimension, objectiveOrigin});
  return all;
}

const Selection* Offers::portsOf(OfferId offer) const {
  const auto found = ports_.find(offer);
  return found == ports_.end() ? nullptr : &found->second;
}

llvm::StringRef Offers::nameOf(OfferId offer) const {
  return nodeOf(offer) ? nodeOf(offer)->name : resourceOf(offer).name;
}

const Ad& Offers::adOf(OfferId offer) const {
  if (const Selection* ports = portsOf(offer))
    return *ports->ad;
  return nodeOf(offer) ? *nodeOf(offer)->ad : *resourceOf(offer).ad;
}

uint32_t Offers::unitsOf(OfferId offer) const {
  static const Symbol countName("count");
  if (const Node* node = nodeOf(offer))
    return node->count;
  const Value* count = resourceOf(offer).ad->find(countName);
  return count && count->isNumber() ? static_cast<uint32_t>(std::clamp(count->asReal(), 0.0, 1e9)) : 1;
}

} // namespace rsl
