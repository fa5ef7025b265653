// The parts of a model that are sums over what is chosen.
#pragma once

#include "planner/select/estimator.h"

namespace rsl::selection {

/// `constant`, plus a value for each unit that each choice takes, plus the rest.
struct LinearForm {
  explicit LinearForm(const Model& model) : columns(model.choiceCount()) {}

  void add(const Model& model, const Measure& measure, double weight);
  void add(const LinearForm& other, double weight);
  double at(Var choice, uint32_t candidate) const {
    return columns[choice].empty() ? 0 : columns[choice][candidate];
  }

  double constant = 0;
  /// For each choice; empty if it adds nothing.
  std::vector<std::vector<double>> columns;
  std::vector<Weighted> rest;
};

/// A condition that holds only if its form, which has no rest, is at most `tolerance`.
struct SummedLimit {
  LinearForm form;
  double tolerance = 0;
  /// Whether the form must be clearly less than 0.
  bool isStrict = false;
};

LinearForm linearGain(const Model& model);
/// None, one, or for an equation two. `estimator` is loaded with the whole search space.
std::vector<SummedLimit> limitsOf(const Model& model, const Measure& condition, Estimator& estimator);

} // namespace rsl::selection
