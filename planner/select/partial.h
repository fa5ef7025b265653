// A binding that is not finished: a part of the search space.
#pragma once

#include "planner/select/model.h"

namespace rsl::selection {

/// What is left to one choice.
struct Latitude {
  /// What it has for certain, and how many units that is.
  Lots taken;
  uint32_t size = 0;
  /// Bounds on the size that it ends with.
  uint32_t least = 1;
  uint32_t most = 1;
  /// What it may still take. Shared with the other parts of the search space that have the same.
  std::shared_ptr<const Lots> open;
  /// The best gain that was known when each of those was last tried.
  double siftedAt = NAN;

  bool isDone() const { return size == most; }
  void setOpen(Lots lots) { open = std::make_shared<const Lots>(std::move(lots)); }
  void take(Lot lot) {
    const auto at = std::ranges::lower_bound(taken, lot.candidate, {}, &Lot::candidate);
    if (at != taken.end() && at->candidate == lot.candidate)
      at->units += lot.units;
    else
      taken.insert(at, lot);
    size += lot.units;
  }
  /// Takes nothing more.
  void close() { least = most = size; }
  /// Takes these, and nothing else.
  void settle(Lots lots) {
    taken = std::move(lots);
    size = 0;
    for (const Lot lot : taken)
      size += lot.units;
    close();
  }
};

struct Partial {
  std::vector<Latitude> choices;
  /// What some aggregates are confined to here.
  std::vector<std::pair<const Measure*, Interval>> clamps;
  /// No binding in it has more gain.
  double bound = Unlimited;
  uint32_t depth = 0;

  /// The whole search space.
  static Partial of(const Model& model) {
    Partial all;
    for (const Var var : model.choices()) {
      Latitude& latitude = all.choices.emplace_back();
      latitude.least = model.choice(var).least;
      latitude.most = model.choice(var).most;
      latitude.setOpen(model.allLots(var));
    }
    return all;
  }

  bool isDone() const { return std::ranges::all_of(choices, &Latitude::isDone); }
  /// Whether it is a choice of one offer that is still to be made.
  bool isOpenSingle(Var var, const Model& model) const {
    return !model.choice(var).isSet() && !choices[var].isDone();
  }
};

/// The units of each offer that the picks of `partial` have taken.
inline llvm::SmallDenseMap<uint32_t, uint32_t, 16> unitsTaken(const Partial& partial, const Model& model) {
  llvm::SmallDenseMap<uint32_t, uint32_t, 16> units;
  for (const Var var : model.choices())
    if (!model.choice(var).isPlace())
      for (const Lot lot : partial.choices[var].taken)
        units[model.candidates(var)[lot.candidate].index()] += lot.units;
  return units;
}

} // namespace rsl::selection
