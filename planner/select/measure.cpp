#include "planner/select/measure.h"

#include "ir/expr/operators.h"

#include <numeric>

namespace rsl::selection {
namespace {

using Kind = Measure::Kind;

/// Reals are compared forgivingly and integers exactly, so where the types are mixed, either may happen.
Interval comparisonOf(Op op, Interval a, Interval b, ValueType left, ValueType right) {
  if (a.isEmpty() || b.isEmpty())
    return Interval::none();
  if (op == Op::Greater || op == Op::GreaterEqual)
    return comparisonOf(mirrored(op), b, a, left, right);
  const bool isForgiving = left == ValueType::Real || right == ValueType::Real;
  const bool mayForgive = isForgiving || left == ValueType::Number || right == ValueType::Number;
  auto mayBeAtMost = [&](double x, double y) { return mayForgive ? atMost(x, y) : x <= y; };
  auto mayBeLess = [&](double x, double y) { return isForgiving ? clearlyLess(x, y) : x < y; };
  const bool isSure = a.isSure && b.isSure;
  if (op == Op::Less)
    return Interval::truth(mayBeAtMost(b.low, a.high), mayBeLess(a.low, b.high), isSure);
  if (op == Op::LessEqual)
    return Interval::truth(mayBeLess(b.low, a.high), mayBeAtMost(a.low, b.high), isSure);
  const bool mayBeEqual = mayBeAtMost(a.low, b.high) && mayBeAtMost(b.low, a.high);
  const bool mayDiffer = mayBeLess(a.low, b.high) || mayBeLess(b.low, a.high);
  return op == Op::Equal ? Interval::truth(mayDiffer, mayBeEqual, isSure)
                         : Interval::truth(mayBeEqual, mayDiffer, isSure);
}

Interval quotientOf(Interval a, Interval b, ValueType type) {
  const Interval exact = a / b;
  if (exact.isEmpty() || type == ValueType::Real)
    return exact;
  // The ends may be off by rounding, which must not carry them over a whole number.
  const double slack = a.isPoint() && b.isPoint() ? 0 : 1e-12;
  const Interval whole{std::trunc(exact.low - (slack > 0 ? slack * std::abs(exact.low) : 0)),
                       std::trunc(exact.high + (slack > 0 ? slack * std::abs(exact.high) : 0)), exact.isSure};
  return type == ValueType::Integer ? whole : hull(exact, whole);
}

Interval monotoneOf(const Measure& measure, Interval a) {
  if (a.isEmpty())
    return a;
  const double atLow = measure.function(a.low, measure.constant);
  const double atHigh = measure.function(a.high, measure.constant);
  if (std::isnan(atLow) || std::isnan(atHigh))
    return Interval::anything();
  return {std::min(atLow, atHigh), std::max(atLow, atHigh), a.isSure && std::isfinite(atLow + atHigh)};
}

Interval logicalOf(Kind kind, Interval a, Interval b) {
  const bool isSure = a.isSure && b.isSure;
  return kind == Kind::And
             ? Interval::truth(a.mayBeFalse() || b.mayBeFalse(), a.mayBeTrue() && b.mayBeTrue(), isSure)
             : Interval::truth(a.mayBeFalse() && b.mayBeFalse(), a.mayBeTrue() || b.mayBeTrue(), isSure);
}

Interval choiceOf(Interval test, Interval whenTrue, Interval whenFalse) {
  Interval result = test.mayBeTrue() ? whenTrue : whenFalse;
  if (test.mayBeTrue() && test.mayBeFalse())
    result = hull(whenTrue, whenFalse);
  result.isSure &= test.isSure;
  return test.isEmpty() ? test : result;
}

Interval degreeOf(Interval a) {
  const Interval known = Interval::truth(a.mayBeFalse(), a.mayBeTrue(), true);
  return a.isSure ? known : Interval{std::min(known.low, 0.5), std::max(known.high, 0.5), true};
}

Interval finiteOf(Interval a) {
  if (a.low == Unlimited || a.high == -Unlimited)
    return Interval::none();
  return {a.low, a.high, a.isSure && std::isfinite(a.high - a.low)};
}

/// The values of `draft` for each candidate, if its operands are constants and columns of one variable.
std::optional<Measure> asColumn(const Measure& draft) {
  const Measure* some = nullptr;
  for (const Measure* operand : draft.operands) {
    if (operand->kind == Kind::Column && (!some || some->var == operand->var))
      some = operand;
    else if (operand->kind != Kind::Constant)
      return std::nullopt;
  }
  std::vector<double> column(some ? some->column.size() : 1);
  llvm::SmallVector<Interval, 4> values(draft.operands.size());
  for (const auto [candidate, result] : llvm::enumerate(column)) {
    for (const auto [value, operand] : llvm::zip(values, draft.operands))
      value = Interval::point(operand->kind == Kind::Column ? operand->column[candidate] : operand->constant);
    const Interval outcome = applyMeasure(draft, values);
    if (!outcome.isEmpty() && !outcome.isPoint())
      return std::nullopt;
    result = outcome.isEmpty() ? NAN : outcome.low;
  }
  if (!some)
    return Measure{.type = draft.type, .constant = column.front()};
  return Measure{.kind = Kind::Column, .type = draft.type, .var = some->var, .column = std::move(column)};
}

} // namespace

Interval applyMeasure(const Measure& measure, llvm::ArrayRef<Interval> operands) {
  if (measure.kind == Kind::Sum) {
    Interval total = Interval::point(measure.constant);
    for (size_t index = 0; index < operands.size(); ++index)
      total = total + (Interval::point(measure.weights[index]) * operands[index]);
    return total;
  }
  const Interval a = operands.front();
  switch (measure.kind) {
  case Kind::Product: return a * operands[1];
  case Kind::Quotient: return quotientOf(a, operands[1], measure.type);
  case Kind::Least: return std::accumulate(operands.begin(), operands.end(), a, lesser);
  case Kind::Greatest: return std::accumulate(operands.begin(), operands.end(), a, greater);
  case Kind::Monotone: return monotoneOf(measure, a);
  case Kind::Compare:
    return comparisonOf(measure.comparison, a, operands[1], measure.operand(0).type, measure.operand(1).type);
  case Kind::Not: return Interval::truth(a.mayBeTrue(), a.mayBeFalse(), a.isSure);
  case Kind::And:
  case Kind::Or: return logicalOf(measure.kind, a, operands[1]);
  case Kind::Choose: return choiceOf(a, operands[1], operands[2]);
  case Kind::OrElse: return a.isSure ? a : hull({a.low, a.high, true}, operands[1]);
  case Kind::HasValue: return Interval::truth(!a.isSure, !a.isEmpty(), true);
  case Kind::Degree: return degreeOf(a);
  case Kind::FromDegree:
    return Interval::truth(!a.isEmpty() && a.low <= 0, a.high >= 1, a.isSure && a.isPoint() && a.low != 0.5);
  default: return finiteOf(a);
  }
}

const Measure* MeasurePool::make(Measure draft) {
  if (std::optional<Measure> folded = draft.kind >= Kind::Sum ? asColumn(draft) : std::nullopt)
    return keep(std::move(*folded));
  return keep(std::move(draft));
}

const Measure* MeasurePool::keep(Measure draft) {
  for (const Measure* operand : draft.operands)
    llvm::append_range(draft.scope, operand->scope);
  llvm::append_range(draft.scope, llvm::make_first_range(draft.earlier));
  draft.scope.append({draft.var, draft.ends[0].var, draft.ends[1].var});
  llvm::erase_if(draft.scope, [&](Var var) { return var == None || var == draft.cursor; });
  llvm::sort(draft.scope);
  draft.scope.erase(llvm::unique(draft.scope), draft.scope.end());

  draft.span.isSure = true;
  for (const double value : draft.column)
    draft.span = hull(draft.span, Interval::point(value));
  draft.id = measures_.size();
  return &measures_.emplace_back(std::move(draft));
}

/// Two columns of one variable, or two sums of columns over one set, as one.
const Measure* MeasurePool::mergedWith(Weighted first, Weighted second) {
  const bool isAggregate = first.measure->kind == Kind::Aggregate;
  const Measure& a = isAggregate ? first.measure->operand() : *first.measure;
  const Measure& b = isAggregate ? second.measure->operand() : *second.measure;
  Measure merged{.kind = Kind::Column, .var = a.var, .column = a.column};
  for (const auto [value, other] : llvm::zip(merged.column, b.column))
    value = (first.weight * value) + (second.weight * other);
  const Measure* column = keep(std::move(merged));
  return isAggregate ? keep({.kind = Kind::Aggregate,
                             .operands = {column},
                             .var = first.measure->var,
                             .cursor = a.var})
                     : column;
}

const Measure* MeasurePool::sum(llvm::ArrayRef<Weighted> terms, ValueType type, double constant) {
  Measure draft{.kind = Kind::Sum, .type = type, .constant = constant};
  llvm::SmallDenseMap<Var, size_t> positions;
  auto add = [&](auto& self, Weighted term) -> void {
    const Measure& part = *term.measure;
    if (part.kind == Kind::Constant || part.kind == Kind::Sum) {
      draft.constant += term.weight * part.constant;
      for (const auto [operand, weight] : llvm::zip(part.operands, part.weights))
        self(self, {operand, term.weight * weight});
      return;
    }
    if (part.kind == Kind::Column || (part.foldedColumn() && part.fold == Kind::Sum)) {
      if (const auto [known, isNew] = positions.try_emplace(part.var, draft.operands.size()); !isNew) {
        const Measure*& operand = draft.operands[known->second];
        operand = mergedWith({operand, std::exchange(draft.weights[known->second], 1)}, term);
        return;
      }
    }
    draft.operands.push_back(&part);
    draft.weights.push_back(term.weight);
  };
  for (const Weighted term : terms)
    add(add, term);
  return make(std::move(draft));
}

std::vector<const Measure*> partsOf(llvm::ArrayRef<const Measure*> roots) {
  std::vector<const Measure*> parts;
  llvm::DenseSet<const Measure*> seen;
  auto visit = [&](auto& self, const Measure* measure) -> void {
    if (!seen.insert(measure).second)
      return;
    for (const Measure* operand : measure->operands)
      self(self, operand);
    parts.push_back(measure);
  };
  for (const Measure* root : roots)
    visit(visit, root);
  return parts;
}

} // namespace rsl::selection
