#include "frontend/expand/expander.h"
#include "ir/model/request.h"

namespace rsl {
namespace {

void collectChoiceNames(const Block& block, llvm::DenseSet<Symbol>& names) {
  for (const Statement& statement : block.statements) {
    if (statement.kind == StatementKind::Pick || statement.kind == StatementKind::Place)
      names.insert(statement.name.symbol.folded());
    for (const Block* inner : {statement.body, statement.otherwise})
      if (inner)
        collectChoiceNames(*inner, names);
  }
}

Value lateOffer(const Expr* expr) {
  return Value::late(expr, Dimension::unknown(), static_cast<uint32_t>(Party::Machine));
}

} // namespace

Value Expander::choice(Site site) {
  const std::optional<llvm::StringRef> name = printedName(site);
  return name ? lateOffer(makeChoiceVariable(Symbol(*name), choiceCount_++, compilation_.environment.exprs))
              : Value::poison();
}

/// A policy reads a pick as `other.host`, whose attributes have a node's units.
uint32_t Expander::roleOfMember(Symbol attribute) {
  if (!choiceNames_)
    collectChoiceNames(*loaded_.root, choiceNames_.emplace());
  return static_cast<uint32_t>(choiceNames_->contains(attribute.folded()) ? Party::Machine : Party::None);
}

std::optional<Value> Expander::asParty(Value handle) {
  const auto& entity = handle.asHandle<Entity>();
  const bool isResource = entity.is(StatementKind::Resource);
  if (!offersIn_ || (!isResource && !entity.is(StatementKind::Node)))
    return std::nullopt;
  const OfferId offer(entity.id + (isResource ? offersIn_->nodes().size() : 0));
  return lateOffer(makeOfferConstant(Symbol(entity.name), offer, compilation_.environment.exprs));
}

} // namespace rsl
