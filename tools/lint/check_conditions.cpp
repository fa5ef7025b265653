// Conditions that always hold, or never can. A condition is taken as a formula over comparisons of some
// subject with a constant, and is tried on a value of each subject at, above and below each of those
// constants.
#include "ir/expr/operators.h"
#include "tools/lint/checks.h"

#include <llvm/ADT/MapVector.h>

#include <cmath>

namespace rsl {
namespace {

/// A part of a `condition` between its `&&`s, or the test of an `if`.
struct WrittenClause {
  const ExprSyntax* syntax;
  Site site;
};

class TruthTable {
public:
  /// Tries the clauses together.
  TruthTable(Analysis& analysis, llvm::ArrayRef<WrittenClause> clauses) : analysis_(analysis) {
    std::vector<Term> terms;
    for (const WrittenClause& clause : clauses)
      terms.push_back(termOf(*clause.syntax, {clause.site}));
    constexpr size_t MostRows = 2048;
    size_t rows = 1;
    for (const auto& [subject, values] : subjects_)
      rows = std::min(rows * values.size(), MostRows + 1);
    mayHold = mayFail = rows > MostRows;
    for (size_t row = 0; row < rows && !(mayHold && mayFail); ++row) {
      row_.clear();
      size_t rest = row;
      for (const auto& [subject, values] : subjects_)
        row_.push_back(values[std::exchange(rest, rest / values.size()) % values.size()]);
      const bool holds =
          llvm::all_of(terms, [&](const Term& term) { return truthOf(valueOf(term)) == Truth::True; });
      (holds ? mayHold : mayFail) = true;
    }
  }

  bool hasSubjects() const { return !subjects_.empty(); }

  bool mayHold = false;
  bool mayFail = false;

private:
  /// A connective with its parts, `subject op constant`, or a literal.
  struct Term {
    Op op = Op::Literal;
    Value constant = {};
    size_t subject = 0;
    std::vector<Term> parts = {};
  };

  /// A param or a named boolean is a switch, which the writer means to change.
  std::optional<Value> fixedValueOf(const ExprSyntax& syntax, Vantage from) {
    const auto known = analysis_.inference.constantOf(syntax, from);
    const bool isSwitch =
        known && (known->readsParam || (known->value.isBoolean() && syntax.expr->op == Op::Name));
    return known && !isSwitch ? std::optional(known->value) : std::nullopt;
  }

  Term termOf(const ExprSyntax& syntax, Vantage from) {
    const Op op = syntax.expr->op;
    if (op == Op::And || op == Op::Or || op == Op::Not) {
      Term term{op};
      for (const ExprSyntax& operand : syntax.operands)
        term.parts.push_back(termOf(operand, from));
      return term;
    }
    if (const std::optional<Value> value = fixedValueOf(syntax, from); value && !value->isString())
      return {Op::Literal, *value};
    if (op >= Op::Less && op <= Op::NotEqual) {
      if (syntax.operands[0].expr == syntax.operands[1].expr)
        return {Op::Literal, applyBinary(op, Value::integer(0), Value::integer(0))};
      for (const size_t side : {0, 1})
        if (const std::optional<Value> value = fixedValueOf(syntax.operands[1 - side], from);
            value && (countsAsNumber(*value) || op >= Op::Equal))
          return comparison(syntax.operands[side], from, side == 0 ? op : mirrored(op), *value);
    }
    return comparison(syntax, from, Op::NotEqual, Value::integer(0));
  }

  Term comparison(const ExprSyntax& subject, Vantage from, Op op, Value constant) {
    // One name may be two variables, in two recipes.
    const Frame* home = nullptr;
    anyPart(*subject.expr, [&](const Expr& part) {
      home = part.op == Op::Name ? analysis_.inference.resolve(part.name, from).frame : nullptr;
      return home != nullptr;
    });
    const auto* entry = subjects_.try_emplace({subject.expr, home}).first;
    std::vector<Value>& values = subjects_[entry->first];
    if (constant.isString()) {
      values.insert(values.end(), {constant, Value::string("\x01")});
    } else {
      const double at = constant.asReal();
      for (const double value : {std::nextafter(at, -Unlimited), at, std::nextafter(at, Unlimited), 0.0})
        if (value >= 0 || !isAmount(*subject.expr))
          values.push_back(Value::real(value));
    }
    return {op, constant, static_cast<size_t>(entry - subjects_.begin())};
  }

  static bool isAmount(const Expr& subject) {
    return subject.op == Op::Select && subject.operand(0).name.text() == "node" &&
           llvm::is_contained({"cpus", "gpus", "memory", "disk", "speed", "price"},
                              subject.name.folded().text());
  }

  Value valueOf(const Term& term) const {
    if (term.op == Op::Literal)
      return term.constant;
    if (term.parts.empty())
      return applyBinary(term.op, row_[term.subject], term.constant);
    const Value first = valueOf(term.parts.front());
    if (term.op == Op::Not)
      return applyUnary(Op::Not, first);
    const Truth settling = term.op == Op::And ? Truth::False : Truth::True;
    return truthOf(first) == settling ? first : applyLogical(term.op, first, valueOf(term.parts.back()));
  }

  Analysis& analysis_;
  llvm::MapVector<std::pair<const Expr*, const Frame*>, std::vector<Value>> subjects_;
  std::vector<Value> row_;
};

void splitIntoClauses(const ExprSyntax& syntax, Site site, std::vector<WrittenClause>& clauses) {
  if (syntax.expr->op != Op::And)
    return clauses.push_back({&syntax, site});
  for (const ExprSyntax& operand : syntax.operands)
    splitIntoClauses(operand, site, clauses);
}

/// Whether the statements of `frame` are active whenever those of `other` are, in one declaration.
bool isActiveWith(const Frame* frame, const Frame* other) {
  while (frame->caller)
    frame = frame->caller;
  while (other != frame && !other->index->isBody())
    other = other->caller ? other->caller : other->outer();
  return other == frame || frame->index->isBody();
}

/// Returns whether the clause may hold.
bool checkAlone(Analysis& analysis, const WrittenClause& clause) {
  const TruthTable table(analysis, clause);
  // `if false` is how a block is switched off.
  if (clause.site.statement->kind == StatementKind::If && !table.hasSubjects() &&
      clause.syntax->operands.empty())
    return true;
  if (!table.mayFail)
    analysis.findings.report(Code::AlwaysTrue, clause.syntax->range, "this is always true")
        .help(clause.syntax->expr->op == Op::Or ? "'&&' may be meant, in place of '||'"
                                                : "it rules nothing out");
  if (!table.mayHold)
    analysis.findings.report(Code::Contradiction, clause.syntax->range, "this is never true");
  return table.mayHold;
}

void checkTogether(Analysis& analysis, llvm::ArrayRef<WrittenClause> clauses) {
  constexpr size_t MostCompared = 32;
  std::vector<WrittenClause> earlier;
  for (const WrittenClause& clause : clauses) {
    if (!checkAlone(analysis, clause))
      continue;
    for (const WrittenClause& other : llvm::ArrayRef(earlier).take_back(MostCompared)) {
      const bool meet = isActiveWith(other.site.frame, clause.site.frame) ||
                        isActiveWith(clause.site.frame, other.site.frame);
      if (meet && !TruthTable(analysis, {other, clause}).mayHold)
        analysis.findings
            .report(Code::Contradiction, clause.syntax->range, "this cannot be true together with '{}'",
                    analysis.text(other.syntax->range))
            .note(other.syntax->range, "which is here");
    }
    earlier.push_back(clause);
  }
}

} // namespace

void checkConditions(Analysis& analysis) {
  llvm::MapVector<const Entity*, std::vector<WrittenClause>> conditions;
  for (const Site site : analysis.sites) {
    const Statement& statement = *site.statement;
    if (!Kinds{StatementKind::If, StatementKind::Condition}.has(statement.kind) ||
        anyPart(*statement.value.expr, [](const Expr& part) {
          return part.op == Op::Call && part.name.folded().text() == "random";
        }))
      continue;
    if (statement.kind == StatementKind::If)
      checkAlone(analysis, {&statement.value, site});
    else
      splitIntoClauses(statement.value, site, conditions[&site.frame->owner->real()]);
  }
  for (const auto& [entity, clauses] : conditions)
    checkTogether(analysis, clauses);
}

} // namespace rsl
