#include "planner/select/linear.h"

namespace rsl::selection {

void LinearForm::add(const Model& model, const Measure& measure, double weight) {
  using enum Measure::Kind;
  const Measure* column = measure.kind == Column ? &measure : nullptr;
  if (measure.fold == Sum && measure.foldedColumn())
    column = measure.foldedColumn();
  if (column || measure.kind == Size) {
    std::vector<double>& values = columns[measure.var];
    values.resize(model.candidates(measure.var).size());
    for (const auto [candidate, value] : llvm::enumerate(values))
      value += weight * (column ? column->column[candidate] : 1);
  } else if (measure.kind == Constant || measure.kind == Sum) {
    constant += weight * measure.constant;
    for (const auto [operand, factor] : llvm::zip(measure.operands, measure.weights))
      add(model, *operand, weight * factor);
  } else {
    rest.push_back({&measure, weight});
  }
}

void LinearForm::add(const LinearForm& other, double weight) {
  constant += weight * other.constant;
  for (const auto [values, more] : llvm::zip(columns, other.columns)) {
    values.resize(std::max(values.size(), more.size()));
    for (const auto [value, term] : llvm::zip(values, more))
      value += weight * term;
  }
}

LinearForm linearGain(const Model& model) {
  LinearForm form(model);
  for (const Measure* gain : model.gains)
    form.add(model, *gain, 1);
  return form;
}

std::vector<SummedLimit> limitsOf(const Model& model, const Measure& condition, Estimator& estimator) {
  const Op op = condition.comparison;
  if (condition.kind != Measure::Kind::Compare || op == Op::NotEqual || !condition.operand().isNumeric())
    return {};
  // Where the two sides are close enough to be forgiven, neither is larger than the smaller can be.
  double size = Unlimited;
  for (const Measure* side : condition.operands) {
    const Interval range = estimator.estimate(*side);
    size = std::min(size, std::max({1.0, std::abs(range.low), std::abs(range.high)}));
  }
  const bool isExact =
      llvm::all_of(condition.operands, [](const Measure* side) { return side->type == ValueType::Integer; });

  std::vector<SummedLimit> limits;
  for (const double sign : {1, -1}) {
    if (op != Op::Equal && (sign > 0) != (op == Op::Less || op == Op::LessEqual))
      continue;
    SummedLimit limit{LinearForm(model), isExact ? 0 : 1e-9 * size, op == Op::Less || op == Op::Greater};
    limit.form.add(model, condition.operand(0), sign);
    limit.form.add(model, condition.operand(1), -sign);
    if (!limit.form.rest.empty() || !std::isfinite(limit.form.constant + limit.tolerance))
      return {};
    limits.push_back(std::move(limit));
  }
  return limits;
}

} // namespace rsl::selection
