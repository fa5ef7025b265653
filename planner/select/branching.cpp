#include "planner/select/branching.h"

namespace rsl::selection {

void Brancher::step() {
  Partial partial = std::move(open.back());
  open.pop_back();
  if (!best.isBeatenBy(partial.bound) || !narrower_.narrow(partial, best))
    return;
  if (partial.isDone()) {
    if (!completion_.improve(ground_.symmetry.spread(partial), best))
      unresolved = std::max(unresolved, partial.bound);
    return;
  }
  ++partial.depth;
  budget.spend(32 + (8 * model_.choiceCount()));
  if (narrower_.tightest() != None)
    return splitSingle(partial, narrower_.tightest());

  dive(partial);
  // A set's size and its slowest member bound each other, so they are narrowed in turns.
  const bool isSplit = !best.isBeatenBy(partial.bound) || (partial.depth % 2 == 0 && splitExtreme(partial)) ||
                       splitSize(partial) || splitExtreme(partial);
  if (!isSplit)
    splitMember(partial);
}

/// The `count` most promising candidates, the best first.
std::vector<Prospect> Brancher::ranked(Var var, size_t count) const {
  std::vector<Prospect> prospects = narrower_.prospectsOf(var).vec();
  const auto end = prospects.begin() + static_cast<ptrdiff_t>(std::min(count, prospects.size()));
  auto key = [&](const Prospect& each) {
    const double worth = ground_.worth.at(var, each.lot.candidate);
    return std::tuple(-each.most, std::isnan(worth) ? Unlimited : -worth, each.lot.candidate);
  };
  std::ranges::nth_element(prospects, end, {}, key);
  prospects.erase(end, prospects.end());
  std::ranges::sort(prospects, {}, key);
  return prospects;
}

/// Fills the sets with their most promising members, which often meets the bound at once.
void Brancher::dive(const Partial& partial) {
  Partial binding{partial.choices, {}};
  auto taken = unitsTaken(partial, model_);
  for (const Var var : model_.choices()) {
    Latitude& set = binding.choices[var];
    if (set.isDone())
      continue;
    budget.spend(set.open->size());
    for (const Prospect& prospect : ranked(var, set.most + taken.size())) {
      const OfferId offer = model_.candidates(var)[prospect.lot.candidate];
      uint32_t& gone = taken[offer.index()];
      if (const uint32_t units =
              std::min({prospect.lot.units, set.most - set.size, ground_.symmetry.unitsOf(offer) - gone})) {
        set.take({prospect.lot.candidate, units});
        gone += units;
      }
    }
    if (set.size < set.least)
      return;
    set.close();
  }
  estimator_.load(binding);
  if (best.isBeatenBy(estimator_.bound()))
    completion_.improve(ground_.symmetry.spread(std::move(binding)), best);
}

/// The best candidate, the next two, the next four and so on. A part is narrowed again when its turn comes,
/// so most of them are never split further.
void Brancher::splitSingle(const Partial& partial, Var var) {
  const std::vector<Prospect> prospects = ranked(var, narrower_.prospectsOf(var).size());
  budget.spend(4 * prospects.size());
  const size_t first = open.size();
  for (size_t start = 0; start < prospects.size(); start = (2 * start) + 1) {
    Lots lots;
    for (const Prospect& prospect : llvm::ArrayRef(prospects).drop_front(start).take_front(start + 1))
      lots.push_back(prospect.lot);
    std::ranges::sort(lots, {}, &Lot::candidate);
    Partial& part = open.emplace_back(partial);
    part.bound = std::min(part.bound, prospects[start].most);
    part.choices[var].setOpen(std::move(lots));
  }
  std::reverse(open.begin() + static_cast<ptrdiff_t>(first), open.end());
}

void Brancher::pushBetterLast(Partial first, Partial second) {
  for (Partial* part : {&first, &second}) {
    estimator_.load(*part);
    part->bound = std::min(part->bound, estimator_.bound());
  }
  if (second.bound > first.bound)
    std::swap(first, second);
  open.push_back(std::move(second));
  open.push_back(std::move(first));
}

bool Brancher::splitSize(const Partial& partial) {
  for (const auto [var, set] : llvm::enumerate(partial.choices)) {
    if (set.least == set.most)
      continue;
    Partial smaller = partial;
    Partial larger = partial;
    smaller.choices[var].most = (set.least + set.most) / 2;
    larger.choices[var].least = smaller.choices[var].most + 1;
    pushBetterLast(std::move(smaller), std::move(larger));
    return true;
  }
  return false;
}

/// Splits on whether a set's least member reaches some value, where a greater least is better; or likewise on
/// its greatest. Once that is known, its members need only pass the mark.
bool Brancher::splitExtreme(const Partial& partial) {
  for (const Measure* extreme : partsOf(model_.gains)) {
    const Measure* column = extreme->foldedColumn();
    if (!column || extreme->fold == Measure::Kind::Sum || partial.choices[extreme->var].isDone())
      continue;
    const double sign = extreme->fold == Measure::Kind::Least ? 1 : -1;
    auto oriented = [&](Interval range) { return sign > 0 ? range : -range; };
    estimator_.load(partial);
    const Interval range = oriented(estimator_.estimate(*extreme));
    const double unclamped = estimator_.mostOf(model_.gains);
    std::vector<double> marks;
    for (const Lot lot : *partial.choices[extreme->var].open)
      if (const double value = sign * column->column[lot.candidate]; value > range.low && value < range.high)
        marks.push_back(value);
    if (range.low >= range.high)
      continue;
    marks.push_back(range.high);

    Partial falls = partial;
    std::erase_if(falls.clamps, [&](const auto& clamp) { return clamp.first == extreme; });
    falls.clamps.emplace_back(extreme, oriented({range.low, range.low, false}));
    estimator_.load(falls);
    if (estimator_.mostOf(model_.gains) >= unclamped)
      continue;

    const auto middle = marks.begin() + static_cast<ptrdiff_t>(marks.size() / 2);
    std::ranges::nth_element(marks, middle);
    const double mark = *middle;
    double below = range.low;
    for (const double value : marks)
      below = value < mark ? std::max(below, value) : below;
    falls.clamps.back().second = oriented({-Unlimited, below, false});
    Partial reaches = partial;
    Lots passing = *partial.choices[extreme->var].open;
    std::erase_if(passing, [&](Lot lot) { return !(sign * column->column[lot.candidate] >= mark); });
    reaches.choices[extreme->var].setOpen(std::move(passing));
    pushBetterLast(std::move(reaches), std::move(falls));
    return true;
  }
  return false;
}

/// The narrowest set takes at least half of what it can of its most promising candidate, or less than that.
void Brancher::splitMember(const Partial& partial) {
  Var var = None;
  for (const Var each : model_.choices())
    if (!partial.choices[each].isDone() &&
        (var == None || partial.choices[each].open->size() < partial.choices[var].open->size()))
      var = each;
  const Latitude& set = partial.choices[var];
  const Lot chosen = ranked(var, 1).front().lot;
  const uint32_t half = (std::min(chosen.units, set.most - set.size) + 1) / 2;
  for (const bool takes : {false, true}) {
    Latitude& part = open.emplace_back(partial).choices[var];
    Lots lots = *set.open;
    const auto lot = std::ranges::lower_bound(lots, chosen.candidate, {}, &Lot::candidate);
    lot->units = takes ? lot->units - half : half - 1;
    if (lot->units == 0)
      lots.erase(lot);
    part.setOpen(std::move(lots));
    if (takes)
      part.take({chosen.candidate, half});
  }
}

} // namespace rsl::selection
