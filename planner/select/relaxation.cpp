#include "planner/select/relaxation.h"

namespace rsl::selection {
namespace {

double largestIn(const LinearForm& form) {
  double largest = 0;
  for (const std::vector<double>& column : form.columns)
    for (const double value : column)
      largest = std::isnan(value) ? largest : std::max(largest, std::abs(value));
  return largest;
}

class Pricing {
public:
  Pricing(const Model& model, const Partial& space, const LinearForm& gain,
          llvm::ArrayRef<SummedLimit> limits)
      : model_(model), space_(space), gain_(gain), limits_(limits), prices_(limits.size()) {}

  /// Moves each price in turn to where the best choices just keep its limit.
  std::vector<double> run() {
    constexpr int Doublings = 24;
    constexpr int Halvings = 24;
    for (int sweep = limits_.size() > 1 ? 4 : 1; sweep > 0; --sweep) {
      for (const size_t limit : llvm::seq(limits_.size())) {
        if (!isBrokenAt(limit, 0))
          continue;
        double low = 0;
        double high = largestIn(gain_) / largestIn(limits_[limit].form);
        for (int step = 0; step < Doublings && isBrokenAt(limit, high); ++step)
          low = std::exchange(high, 2 * high);
        for (int step = 0; step < Halvings; ++step)
          (isBrokenAt(limit, (low + high) / 2) ? low : high) = (low + high) / 2;
        prices_[limit] = high;
      }
    }
    return prices_;
  }

private:
  bool isBrokenAt(size_t limit, double price) {
    prices_[limit] = price;
    const LinearForm& form = limits_[limit].form;
    double used = form.constant;
    for (const Var var : model_.choices())
      if (!form.columns[var].empty())
        for (const Lot lot : bestOf(var))
          used += form.at(var, lot.candidate) * lot.units;
    return used > limits_[limit].tolerance;
  }

  Lots bestOf(Var var) const {
    const Latitude& latitude = space_.choices[var];
    std::vector<std::pair<double, Lot>> worths;
    for (const Lot lot : *latitude.open) {
      double worth = gain_.at(var, lot.candidate);
      for (const auto [limit, price] : llvm::zip(limits_, prices_))
        worth -= price * limit.form.at(var, lot.candidate);
      if (!std::isnan(worth))
        worths.emplace_back(worth, lot);
    }
    const auto end = worths.begin() + static_cast<ptrdiff_t>(std::min<size_t>(latitude.most, worths.size()));
    std::partial_sort(worths.begin(), end, worths.end(), [](const auto& a, const auto& b) {
      return std::pair(-a.first, a.second.candidate) < std::pair(-b.first, b.second.candidate);
    });
    Lots best;
    uint32_t size = 0;
    for (const auto& [worth, lot] : llvm::make_range(worths.begin(), end)) {
      const uint32_t wanted = worth > 0 ? latitude.most : latitude.least;
      if (size < wanted)
        size += best.emplace_back(Lot{lot.candidate, std::min(lot.units, wanted - size)}).units;
    }
    return best;
  }

  const Model& model_;
  const Partial& space_;
  const LinearForm& gain_;
  llvm::ArrayRef<SummedLimit> limits_;
  std::vector<double> prices_;
};

const Measure* measureOfForm(const LinearForm& form, Model& model) {
  std::vector<Weighted> terms = form.rest;
  for (const Var var : model.choices()) {
    if (form.columns[var].empty())
      continue;
    const Var cursor = model.choice(var).isSet() ? model.cursorOver(var, 0) : var;
    const Measure* term =
        model.measures->make({.kind = Measure::Kind::Column, .var = cursor, .column = form.columns[var]});
    if (cursor != var)
      term = model.measures->make(
          {.kind = Measure::Kind::Aggregate, .operands = {term}, .var = var, .cursor = cursor});
    terms.push_back({term, 1});
  }
  return model.measures->sum(terms, ValueType::Number, form.constant);
}

} // namespace

LinearForm relaxLimits(Model& model, const SearchOptions& options) {
  constexpr size_t MostLimits = 8;
  const Partial space = Partial::of(model);
  Budget uncounted(options);
  Estimator estimator(model, uncounted);
  estimator.load(space);
  std::vector<SummedLimit> limits;
  for (const Measure* condition : model.conditions) {
    // A comparison of two picks is better left to propagation.
    const bool isOfPair =
        condition->scope.size() <= 2 &&
        llvm::none_of(condition->scope, [&](Var var) { return model.choice(var).isSet(); }) &&
        llvm::none_of(condition->operands,
                      [](const Measure* side) { return side->kind == Measure::Kind::Sum; });
    if (isOfPair || limits.size() >= MostLimits)
      continue;
    for (SummedLimit& limit : limitsOf(model, *condition, estimator))
      if (largestIn(limit.form) > 0)
        limits.push_back(std::move(limit));
  }

  LinearForm worth = linearGain(model);
  if (largestIn(worth) == 0) {
    for (const SummedLimit& limit : limits)
      worth.add(limit.form, -1 / largestIn(limit.form));
    return worth;
  }
  const std::vector<double> prices = Pricing(model, space, worth, limits).run();
  for (const auto [limit, price] : llvm::zip(limits, prices)) {
    worth.add(limit.form, -price);
    // With room for the rounding of the priced columns.
    worth.constant += price * (limit.tolerance + (1e-13 * std::abs(limit.form.constant)));
  }
  if (llvm::any_of(prices, [](double price) { return price > 0; })) {
    model.ceiling = measureOfForm(worth, model);
    model.index();
  }
  return worth;
}

} // namespace rsl::selection
