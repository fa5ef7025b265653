#include "planner/select/narrower.h"

#include <numeric>

namespace rsl::selection {
namespace {

/// The units that are open, counted up to a little past `enough`.
uint64_t openUnits(const Latitude& latitude, uint64_t enough) {
  uint64_t units = 0;
  for (auto lot = latitude.open->begin(); lot != latitude.open->end() && units <= enough; ++lot)
    units += lot->units;
  return units;
}

/// `a - b`, less what rounding may have added to it.
double safeDifference(double a, double b) {
  return std::max(0.0, a - b - (1e-14 * std::max(std::abs(a), std::abs(b))));
}

} // namespace

NarrowedSpace::NarrowedSpace(const Model& model, const SearchOptions& options)
    : symmetry(model, false), budget(options), narrower(model, symmetry, tables, budget),
      space(Partial::of(model)), hasRoom(narrower.narrow(space, {})) {}

bool Narrower::narrow(Partial& partial, const Incumbent& best) {
  for (bool isWorthRepeating = true; isWorthRepeating;) {
    if (!settle(partial))
      return false;
    estimator_.load(partial);
    partial.bound = std::min(partial.bound, estimator_.bound());
    if (!best.isBeatenBy(partial.bound) || !probeAll(partial, best))
      return false;

    isWorthRepeating = false;
    for (const auto [latitude, prospects] : llvm::zip(partial.choices, prospects_)) {
      if (prospects.empty() || prospects.size() == latitude.open->size())
        continue;
      isWorthRepeating |=
          prospects.size() <= latitude.most - latitude.size || 2 * prospects.size() < latitude.open->size();
      Lots kept(prospects.size());
      std::ranges::transform(prospects, kept.begin(), &Prospect::lot);
      latitude.setOpen(std::move(kept));
    }
  }
  return true;
}

/// Draws the conclusions that need no estimate. Returns false if a choice is left short.
bool Narrower::settle(Partial& partial) {
  for (bool hasTaken = true; std::exchange(hasTaken, false);) {
    if (!shareUnits(partial))
      return false;
    applyJoins(partial);
    for (const Symmetry::Chain& chain : symmetry_.chains())
      for (const bool isForwards : {true, false})
        applyOrder(partial, chain, isForwards);
    for (Latitude& latitude : partial.choices) {
      if (latitude.isDone())
        continue;
      const uint64_t reach = latitude.size + openUnits(latitude, latitude.most);
      if (reach < latitude.least)
        return false;
      latitude.least = std::max(latitude.least, latitude.size);
      latitude.most = std::min<uint64_t>(latitude.most, reach);
      if (reach == latitude.least) {
        llvm::for_each(*latitude.open, [&](Lot lot) { latitude.take(lot); });
        hasTaken = true;
      }
    }
  }
  return partial.depth > 0 || hasEnoughUnits(partial);
}

/// What one pick has taken, the others cannot.
bool Narrower::shareUnits(Partial& partial) {
  const auto taken = unitsTaken(partial, model_);
  if (llvm::any_of(taken, [&](auto each) { return each.second > symmetry_.unitsOf(OfferId(each.first)); }))
    return false;
  for (const Var var : model_.choices()) {
    Latitude& latitude = partial.choices[var];
    if (latitude.isDone() || model_.choice(var).isPlace())
      continue;
    std::optional<Lots> fewer;
    auto offerOf = [&](Lot lot) { return model_.candidates(var)[lot.candidate].index(); };
    for (const auto& [offer, units] : taken) {
      const uint32_t left = symmetry_.unitsOf(OfferId(offer)) - units;
      const auto lot = std::ranges::lower_bound(*latitude.open, offer, {}, offerOf);
      if (lot == latitude.open->end() || offerOf(*lot) != offer || lot->units <= left)
        continue;
      if (!fewer)
        fewer = *latitude.open;
      (*fewer)[lot - latitude.open->begin()].units = left;
    }
    budget_.spend(taken.size() + (fewer ? fewer->size() / 8 : 0));
    if (fewer) {
      std::erase_if(*fewer, [](Lot lot) { return lot.units == 0; });
      latitude.setOpen(std::move(*fewer));
    }
  }
  return true;
}

/// Whether the picks that draw on no more than the candidates of one pick can all be served by those.
bool Narrower::hasEnoughUnits(const Partial& partial) const {
  constexpr size_t MostTried = 16;
  auto isOpenPick = [&](Var var) { return !model_.choice(var).isPlace() && !partial.choices[var].isDone(); };
  const auto picks = llvm::to_vector(llvm::make_filter_range(model_.choices(), isOpenPick));
  for (const Var wide : llvm::ArrayRef(picks).take_front(picks.size() > 1 ? MostTried : 0)) {
    const llvm::ArrayRef<OfferId> candidates = model_.candidates(wide);
    uint64_t wanted = 0;
    uint64_t units = 0;
    for (const Var pick : picks)
      wanted += std::ranges::includes(candidates, model_.candidates(pick)) ? partial.choices[pick].least : 0;
    for (const OfferId* offer = candidates.begin(); offer != candidates.end() && units < wanted; ++offer)
      units += model_.freeUnits(*offer);
    if (units < wanted)
      return false;
  }
  return true;
}

void Narrower::applyJoins(Partial& partial) {
  for (const Join& join : model_.joins) {
    const Latitude& key = partial.choices[join.key->var];
    Latitude& sought = partial.choices[join.sought->var];
    if (!key.isDone() || sought.isDone())
      continue;
    Lots kept = join.narrow(*sought.open, key.taken.front().candidate);
    budget_.spend(4 + kept.size());
    if (kept.size() < sought.open->size())
      sought.setOpen(std::move(kept));
  }
}

/// No pick of a chain ranks before the one before it, nor as many as a candidate has units before that.
void Narrower::applyOrder(Partial& partial, const Symmetry::Chain& chain, bool isForwards) {
  const llvm::ArrayRef<OfferId> candidates = model_.candidates(chain.picks.front());
  auto rankOf = [&](Lot lot) {
    return isForwards ? int64_t{chain.rank[lot.candidate]} : -int64_t{chain.rank[lot.candidate]};
  };
  int64_t allowed = std::numeric_limits<int64_t>::min();
  uint32_t uses = 0;
  for (size_t step = 0; step < chain.picks.size(); ++step) {
    Latitude& latitude = partial.choices[chain.picks[isForwards ? step : chain.picks.size() - 1 - step]];
    Lots lots = latitude.isDone() ? latitude.taken : *latitude.open;
    budget_.spend(1 + (lots.size() / 2));
    if (std::erase_if(lots, [&](Lot lot) { return rankOf(lot) < allowed; }) > 0) {
      // One that is out of order is left with nothing to take.
      latitude.taken.clear();
      latitude.size = 0;
      latitude.setOpen(lots);
    }
    if (lots.empty())
      return;
    const Lot first = std::ranges::min(lots, {}, rankOf);
    uses = rankOf(first) == allowed ? uses + 1 : 1;
    allowed = rankOf(first);
    if (uses == symmetry_.unitsOf(candidates[first.candidate]))
      std::tie(allowed, uses) = std::pair(allowed + 1, 0);
  }
}

/// A choice has the less room, the fewer its candidates and the more tables tie it to other open ones.
Var Narrower::findTightest(const Partial& partial) const {
  auto roomOf = [&](Var var) {
    return static_cast<double>(partial.choices[var].open->size()) /
           static_cast<double>(1 + tables_.degreeOf(var, partial));
  };
  Var tightest = None;
  for (const Var var : model_.choices())
    if (partial.isOpenSingle(var, model_) && (tightest == None || roomOf(var) < roomOf(tightest)))
      tightest = var;
  return tightest;
}

/// Tries each open candidate of each choice. Returns false if a choice that needs one has none left.
bool Narrower::probeAll(Partial& partial, const Incumbent& best) {
  constexpr size_t Wide = 2048;
  auto isOpen = [&](Var var) { return !partial.choices[var].isDone(); };
  gains_.clear();
  for (const Measure* gain : model_.gains)
    gains_.emplace_back(estimator_.estimate(*gain).high, llvm::count_if(gain->scope, isOpen));
  tightest_ = findTightest(partial);

  // The gains that read one open choice were each bounded alone. Together they fall short of that.
  std::vector<double> shortfalls(model_.choiceCount());
  std::vector<Var> probed;
  bool isBestNew = false;
  bool skipsAny = false;
  for (const Var var : model_.choices()) {
    Latitude& latitude = partial.choices[var];
    prospects_[var].clear();
    if (!isOpen(var))
      continue;
    // A wide choice can wait until a much narrower one is made, unless there is a better binding to beat.
    const bool canWait = tightest_ != None && latitude.siftedAt == best.gain &&
                         latitude.open->size() > Wide &&
                         latitude.open->size() > 8 * partial.choices[tightest_].open->size();
    if (canWait && var != tightest_) {
      skipsAny = true;
      continue;
    }
    isBestNew |= std::exchange(latitude.siftedAt, best.gain) != best.gain;
    shortfalls[var] = probe(partial, var, best);
    probed.push_back(var);
  }
  const double shortfall = std::accumulate(shortfalls.begin(), shortfalls.end(), 0.0);
  for (const Var var : probed) {
    for (Prospect& prospect : prospects_[var])
      prospect.most = std::min(prospect.most, prospect.natural - (shortfall - shortfalls[var]));
    drop(var, best);
  }
  auto isStarved = [&](Var var) {
    return prospects_[var].empty() && partial.choices[var].size < partial.choices[var].least;
  };
  if (tightest_ != None && !skipsAny && llvm::none_of(probed, isStarved))
    applyTables(partial, best, isBestNew);
  if (llvm::any_of(probed, isStarved))
    return false;

  for (const Var var : probed) {
    Latitude& latitude = partial.choices[var];
    if (prospects_[var].empty()) {
      latitude.most = latitude.size;
      return narrow(partial, best);
    }
    if (latitude.size < latitude.least)
      partial.bound = std::min(partial.bound, std::ranges::max(prospects_[var], {}, &Prospect::most).most);
  }
  return true;
}

/// Returns how far the choice's own gains fall short of their separate bounds.
double Narrower::probe(const Partial& partial, Var var, const Incumbent& best) {
  if (budget_.isOutOfTime()) {
    for (const Lot lot : *partial.choices[var].open)
      prospects_[var].push_back({lot, Unlimited, Unlimited, Unlimited});
    return 0;
  }
  llvm::SmallVector<const Measure*> own;
  llvm::SmallVector<const Measure*> shared;
  double ownApart = 0;
  double others = 0;
  for (const auto [gain, known] : llvm::zip(model_.gains, gains_)) {
    if (!gain->reads(var)) {
      others += known.first;
    } else if (known.second > 1) {
      shared.push_back(gain);
    } else {
      own.push_back(gain);
      ownApart += known.first;
    }
  }
  double ownTogether = -Unlimited;
  for (const Lot lot : *partial.choices[var].open) {
    estimator_.suppose(var, lot.candidate);
    Prospect prospect{lot, estimator_.mostOf(own)};
    prospect.natural = prospect.own + estimator_.mostOf(shared) + others;
    prospect.most = model_.ceiling ? std::min(prospect.natural, estimator_.estimate(*model_.ceiling).high)
                                   : prospect.natural;
    // A sum of both infinities has a part with no value, and is not more than anything.
    if (!best.isBeatenBy(prospect.most) || !estimator_.mayAllHold(model_.conditionsOn(var)))
      continue;
    prospects_[var].push_back(prospect);
    ownTogether = std::max(ownTogether, prospect.own);
  }
  estimator_.forget();
  budget_.spend(partial.choices[var].open->size());
  const bool isFinite = std::isfinite(ownApart) && std::isfinite(ownTogether);
  return isFinite && !model_.choice(var).isSet() ? safeDifference(ownApart, ownTogether) : 0;
}

void Narrower::drop(Var var, const Incumbent& best) {
  for (Prospect& prospect : prospects_[var])
    prospect.most = estimator_.rounded(prospect.most);
  std::erase_if(prospects_[var], [&](const Prospect& prospect) { return !best.isBeatenBy(prospect.most); });
}

void Narrower::applyTables(const Partial& partial, const Incumbent& best, bool toAll) {
  auto isOpenSingle = [&](Var var) { return partial.isOpenSingle(var, model_); };
  if (llvm::none_of(model_.choices(),
                    [&](Var var) { return isOpenSingle(var) && tables_.degreeOf(var, partial) > 0; }))
    return;
  double others = 0;
  for (const auto [gain, known] : llvm::zip(model_.gains, gains_)) {
    const bool isOwn = known.second == 1 && llvm::any_of(gain->scope, isOpenSingle);
    others += isOwn || (known.second == 2 && tables_.covers(*gain)) ? 0 : known.first;
  }
  for (const Var var : llvm::make_filter_range(model_.choices(), isOpenSingle))
    if (llvm::any_of(prospects_[var],
                     [&](const Prospect& prospect) { return prospect.own + others == Unlimited; }))
      return;

  for (const Var var : llvm::make_filter_range(model_.choices(), isOpenSingle)) {
    if (var != tightest_ && !toAll)
      continue;
    const std::vector<double> most = tables_.mostFor(var, model_, partial, prospects_, budget_);
    for (const auto [prospect, tabled] : llvm::zip(prospects_[var], most))
      prospect.most = std::min(prospect.most, tabled + others);
    drop(var, best);
    if (prospects_[var].empty())
      return;
  }
}

} // namespace rsl::selection
