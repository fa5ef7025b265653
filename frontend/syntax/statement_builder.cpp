#include "frontend/syntax/statement_builder.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

using P = RslParser;

class StatementBuilder {
public:
  StatementBuilder(const TokenWindow& tokens, ExprBuilder& exprs, Arena& arena,
                   std::vector<Statement>& statements)
      : tokens_(tokens), exprs_(exprs), arena_(arena), statements_(statements) {}

  void head(P::HeadContext& context) {
    auto& rule = static_cast<antlr4::ParserRuleContext&>(*context.children.front());
    current_.range = exprs_.rangeOf(rule);
    if (rule.getRuleIndex() != P::RuleAssignment)
      current_.kind = statementStartingWith(tokens_.textOf(rule.start)).value_or(StatementKind::Assignment);

    switch (rule.getRuleIndex()) {
    case P::RuleAssignment: keyed(*context.assignment()); break;
    case P::RuleConstant: keyed(*context.constant()); break;
    case P::RuleLoop: keyed(*context.loop()); break;
    case P::RuleFunction: function(*context.function()); break;
    case P::RuleBranch: current_.value = exprs_.expression(context.branch()->value); break;
    case P::RuleFormula: formula(*context.formula()); break;
    case P::RuleUse:
      declared(context.use()->declared());
      current_.value = exprs_.call(exprs_.name(context.use()->callee), *context.use()->arguments());
      break;
    case P::RuleInclusion: inclusion(*context.inclusion()); break;
    case P::RuleAttribute: attribute(*context.attribute()); break;
    case P::RuleDeclaration:
      declared(context.declaration()->declared());
      bases(context.declaration()->bases());
      break;
    case P::RuleLink: link(*context.link()); break;
    case P::RuleLogicalFile:
      current_.value = exprs_.expression(context.logicalFile()->value);
      bases(context.logicalFile()->bases());
      break;
    case P::RuleBusy: twoValues(*context.busy()); break;
    case P::RuleHold: twoValues(*context.hold()); break;
    case P::RuleReplica: replica(*context.replica()); break;
    case P::RuleTransfer:
      declared(context.transfer()->declared());
      twoValues(*context.transfer());
      current_.temporary = context.transfer()->temp != nullptr;
      break;
    case P::RulePick:
      declared(context.pick()->declared());
      twoValues(*context.pick());
      break;
    case P::RulePlacement: placement(*context.placement()); break;
    case P::RuleProperty: property(*context.property()); break;
    case P::RuleEffect: effect(*context.effect()); break;
    case P::RuleAfter: return after(*context.after());
    case P::RulePorts: return ports(*context.ports());
    default: break;
    }
    statements_.push_back(current_);
  }

private:
  template <typename Context>
  void keyed(Context& context) {
    current_.name = exprs_.name(context.key);
    current_.value = exprs_.expression(context.value);
  }

  template <typename Context>
  void twoValues(Context& context) {
    current_.value = exprs_.expression(context.value);
    current_.second = exprs_.expression(context.second);
  }

  void declared(P::DeclaredContext* context) {
    if (!context)
      return;
    current_.name = exprs_.name(context->key);
    current_.indexes = exprs_.indexes(context->indexes());
  }

  void bases(P::BasesContext* context) {
    if (!context)
      return;
    llvm::SmallVector<NameSyntax> names;
    for (P::NameContext* item : context->items)
      names.push_back(exprs_.name(item));
    current_.bases = arena_.copy(names);
  }

  void function(P::FunctionContext& context) {
    keyed(context);
    if (context.bases())
      throw SyntaxError{exprs_.rangeOf(*context.bases()), "a recipe cannot inherit",
                        "`use` the other recipe in it"};
    if (!context.parameters())
      return;
    std::vector<Parameter> parameters;
    for (P::ParameterContext* item : context.parameters()->items)
      parameters.push_back({exprs_.name(item->key), exprs_.expression(item->value)});
    current_.parameters = arena_.copy(parameters);
  }

  void inclusion(P::InclusionContext& context) {
    current_.name = exprs_.name(context.key);
    if (context.path) {
      current_.value = exprs_.string(context.path);
      return;
    }
    llvm::SmallVector<llvm::StringRef> parts;
    for (P::NameContext* part : context.parts)
      parts.push_back(exprs_.name(part).symbol.text());
    const SourceRange range =
        exprs_.rangeOf(*context.parts.front()).through(exprs_.rangeOf(*context.parts.back()));
    current_.value = exprs_.reference({Symbol(llvm::join(parts, ".")), range});
  }

  void attribute(P::AttributeContext& context) {
    current_.type = exprs_.name(context.owner);
    current_.name = exprs_.name(context.key);
    if (!context.unit())
      return;
    const SourceRange range = exprs_.rangeOf(*context.unit());
    current_.unit = tokens_.textOf(range) == "1" ? Unit() : exprs_.unit(range);
  }

  void link(P::LinkContext& context) {
    if (context.tip->getStartIndex() != context.tail->getStopIndex() + 1)
      throw SyntaxError{tokens_.rangeOf(context.tail).through(tokens_.rangeOf(context.tip)),
                        "an arrow is written '--' or '->', with no space in it"};
    current_.value = exprs_.operand(*context.from);
    current_.second = exprs_.operand(*context.to);
    current_.oneWay = context.tip->getType() == P::GREATER;
    bases(context.bases());
  }

  void replica(P::ReplicaContext& context) {
    current_.value = exprs_.reference(exprs_.name(context.holder));
    if (context.indexes())
      current_.value = exprs_.subscripted(current_.value, *context.indexes());
    current_.second = exprs_.expression(context.value);
  }

  void placement(P::PlacementContext& context) {
    declared(context.declared());
    current_.type = exprs_.name(context.component);
    current_.value = exprs_.expression(context.value);
    if (const P::ReplicasContext* replicas = context.replicas()) {
      current_.second = exprs_.expression(replicas->value);
      current_.apart = replicas->apart != nullptr;
      current_.apartBy = exprs_.name(replicas->key);
    }
  }

  void formula(P::FormulaContext& context) {
    current_.value = exprs_.expression(context.value);
    llvm::SmallVector<ExprSyntax> rest;
    for (P::ExpressionContext* item : context.rest)
      rest.push_back(exprs_.expression(item));
    current_.rest = arena_.copy(rest);
  }

  void property(P::PropertyContext& context) {
    keyed(context);
    for (const antlr4::Token* mode : context.modes) {
      current_.degradable |= mode->getType() == P::DEGRADABLE;
      current_.upgradable |= mode->getType() == P::UPGRADABLE;
      current_.consumed |= mode->getType() == P::CONSUMED;
    }
  }

  void effect(P::EffectContext& context) {
    current_.value = exprs_.operand(*context.target);
    current_.second = exprs_.expression(context.value);
    switch (context.op->getType()) {
    case P::PLUS_ASSIGN: current_.update = Op::Add; break;
    case P::MINUS_ASSIGN: current_.update = Op::Subtract; break;
    case P::STAR_ASSIGN: current_.update = Op::Multiply; break;
    case P::SLASH_ASSIGN: current_.update = Op::Divide; break;
    default: break;
    }
  }

  void after(P::AfterContext& context) {
    for (P::ExpressionContext* item : context.items) {
      current_.value = exprs_.expression(item);
      statements_.push_back(current_);
    }
  }

  void ports(P::PortsContext& context) {
    for (P::PortContext* port : context.items) {
      current_.name = exprs_.name(port->key);
      current_.type = exprs_.name(port->type);
      statements_.push_back(current_);
    }
  }

  const TokenWindow& tokens_;
  ExprBuilder& exprs_;
  Arena& arena_;
  std::vector<Statement>& statements_;
  Statement current_;
};

} // namespace

void buildStatements(RslParser::HeadContext& head, const TokenWindow& tokens, ExprBuilder& exprs,
                     Arena& arena, std::vector<Statement>& statements) {
  StatementBuilder(tokens, exprs, arena, statements).head(head);
}

} // namespace rsl
