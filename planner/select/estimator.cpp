#include "planner/select/estimator.h"

#include "ir/expr/operators.h"

namespace rsl::selection {
namespace {

/// Values with the number of times that each can be had, of which only the greatest few matter.
class Greatest {
public:
  void add(double value, uint32_t units) { items_.emplace_back(value, units); }
  void keep(size_t count) {
    auto* const end = items_.begin() + static_cast<ptrdiff_t>(std::min(count, items_.size()));
    std::nth_element(items_.begin(), end, items_.end(), std::greater());
    items_.erase(end, items_.end());
    llvm::sort(items_, std::greater());
  }

  double first() const { return items_.front().first; }
  /// The least of the `count` greatest.
  double at(uint64_t count) const {
    for (const auto& [value, units] : items_) {
      if (count <= units)
        return count == 0 ? Unlimited : value;
      count -= units;
    }
    return -Unlimited;
  }
  /// The greatest sum of `least` to `most` of them.
  double sum(uint64_t least, uint64_t most) const {
    double total = 0;
    uint64_t count = 0;
    for (const auto& [value, units] : items_) {
      const uint64_t wanted = value > 0 ? most : least;
      if (count >= wanted)
        break;
      const uint64_t taken = std::min<uint64_t>(units, wanted - count);
      total += value * static_cast<double>(taken);
      count += taken;
    }
    return std::isnan(total) ? Unlimited : total;
  }

private:
  llvm::SmallVector<std::pair<double, uint32_t>, 16> items_;
};

Interval neutralOf(Measure::Kind fold) {
  if (fold == Measure::Kind::Sum)
    return Interval::point(0);
  return Interval::point(fold == Measure::Kind::Least ? Unlimited : -Unlimited);
}

Interval folded(Measure::Kind fold, Interval a, Interval b) {
  if (fold == Measure::Kind::Sum)
    return a + b;
  return fold == Measure::Kind::Least ? lesser(a, b) : greater(a, b);
}

/// What the members that a set may still take can contribute to an aggregate.
class Prospects {
public:
  void add(Interval item, uint32_t units) {
    if (item.isEmpty())
      return;
    highs_.add(item.high, units);
    negatedLows_.add(-item.low, units);
    units_ += units;
    isSure_ &= item.isSure;
  }
  void keep(size_t count) {
    highs_.keep(count);
    negatedLows_.keep(count);
  }

  Interval fold(Measure::Kind fold, uint32_t least, uint32_t most) const {
    if (units_ < least)
      return Interval::none();
    if (most == 0 || units_ == 0)
      return neutralOf(fold);
    if (fold == Measure::Kind::Sum)
      return {-negatedLows_.sum(least, most), highs_.sum(least, most), isSure_};
    if (fold == Measure::Kind::Least)
      return {-negatedLows_.first(), highs_.at(least), isSure_};
    return {-negatedLows_.at(least), highs_.first(), isSure_};
  }
  /// Whether some member has no value, and so spoils the aggregate if it is taken.
  void doubt() { isSure_ = false; }

private:
  Greatest highs_;
  Greatest negatedLows_;
  uint64_t units_ = 0;
  bool isSure_ = true;
};

} // namespace

Estimator::Estimator(const Model& model, Budget& budget)
    : model_(model), budget_(budget), at_(model.varCount(), None), paths_(model.request().connections.size()),
      summaries_(model.measures->size()), spans_(model.measures->size()), evaluator_(model.problem()) {
  for (const Measure* part : model.parts())
    if (part->kind == Measure::Kind::Aggregate && isOutermost(*part))
      aggregates_.push_back(part);
}

void Estimator::load(const Partial& partial) {
  partial_ = &partial;
  supposed_ = None;
  budget_.spend(1 + model_.choiceCount());
  for (const Var var : model_.choices())
    at_[var] = !model_.isSet(var) && partial.choices[var].isDone()
                   ? partial.choices[var].taken.front().candidate
                   : None;
  for (const Measure* aggregate : aggregates_) {
    Summary& summary = summaries_[aggregate->id] = summarise(*aggregate, true);
    for (const auto& [clamped, range] : partial.clamps)
      if (clamped == aggregate)
        summary.whole = overlap(summary.whole, range);
  }
}

void Estimator::suppose(Var choice, uint32_t candidate) {
  forget();
  supposed_ = choice;
  supposedCandidate_ = candidate;
  if (!model_.isSet(choice))
    at_[choice] = candidate;
}

void Estimator::forget() {
  if (supposed_ != None)
    at_[std::exchange(supposed_, None)] = None;
}

bool Estimator::mayAllHold(llvm::ArrayRef<const Measure*> conditions) {
  return llvm::all_of(conditions, [&](const Measure* condition) { return estimate(*condition).mayBeTrue(); });
}

double Estimator::mostOf(llvm::ArrayRef<const Measure*> gains) {
  double total = 0;
  for (const Measure* gain : gains) {
    const double most = estimate(*gain).high;
    if (most == -Unlimited)
      return most;
    total += most;
  }
  return total;
}

double Estimator::bound() {
  if (!mayAllHold(model_.conditions))
    return -Unlimited;
  const double most =
      std::min(mostOf(model_.gains), model_.ceiling ? estimate(*model_.ceiling).high : Unlimited);
  return rounded(most);
}

Interval Estimator::estimate(const Measure& measure) {
  using enum Measure::Kind;
  budget_.spend(1);
  switch (measure.kind) {
  case Constant: return Interval::point(measure.constant);
  case Column:
    return at_[measure.var] == None ? ofColumn(measure) : Interval::point(measure.column[at_[measure.var]]);
  case Remaining: return ofRemaining(measure);
  case Network: return ofNetwork(measure);
  case Opaque: return ofOpaque(measure);
  case Policy: return ofPolicy(measure);
  case Aggregate: return ofAggregate(measure);
  case Size: {
    const Latitude& set = partial_->choices[measure.var];
    return {static_cast<double>(std::max(set.least, set.size + (supposed_ == measure.var ? 1 : 0))),
            static_cast<double>(set.most), true};
  }
  default: break;
  }
  llvm::SmallVector<Interval, 4> operands;
  for (const Measure* operand : measure.operands)
    operands.push_back(estimate(*operand));
  return applyMeasure(measure, operands);
}

Interval Estimator::ofColumn(const Measure& column) {
  if (column.var >= model_.choiceCount() || !partial_->choices[column.var].open)
    return column.span;
  KnownSpan& known = spans_[column.id];
  if (const std::shared_ptr<const Lots>& open = partial_->choices[column.var].open; known.lots != open) {
    known = {open, {Unlimited, -Unlimited, true}};
    for (const Lot lot : *open)
      known.span = hull(known.span, Interval::point(column.column[lot.candidate]));
    budget_.spend(open->size() / 4);
  }
  return known.span;
}

Interval Estimator::ofRemaining(const Measure& measure) {
  auto offerOf = [&](Var var) { return at_[var] == None ? OfferId() : model_.candidates(var)[at_[var]]; };
  const RequestProblem& problem = model_.problem();
  const OfferId offer = offerOf(measure.var);
  if (offer ? !problem.holdings.heldOf(offer).empty() : !problem.holdings.machines.empty())
    return Interval::anything();
  Interval left = estimate(measure.operand());
  budget_.spend(measure.earlier.size());
  for (const auto& [place, step] : measure.earlier) {
    const OfferId other = offerOf(place);
    if (offer && other && offer != other)
      continue;
    if (std::isnan(step))
      return Interval::anything();
    const bool isSameMachine = offer && other && problem.offers.unitsOf(offer) == 1;
    left = left + (isSameMachine ? Interval::point(step) : hull(Interval::point(0), Interval::point(step)));
  }
  return left;
}

Interval Estimator::ofNetwork(const Measure& measure) {
  const PathTable* table = measure.connection == None ? nullptr : &model_.pathsOf(measure.connection);
  std::array<ZoneId, 2> zones;
  for (const size_t side : {0, 1}) {
    const auto [var, named] = measure.ends[side];
    if (var != None && at_[var] == None)
      return table ? table->anywhere(measure.path) : Interval{0, Unlimited, false};
    zones[side] = var == None ? named : model_.problem().offers.zoneOf(model_.candidates(var)[at_[var]]);
    if (!zones[side])
      return Interval::none();
  }
  budget_.spend(2);
  if (table && paths_[measure.connection].first)
    return table->estimate(measure.path, paths_[measure.connection].first, zones[1],
                           paths_[measure.connection].second);

  // Paths are found for one end at a time, which should be the end that changes least.
  auto restlessness = [&](Var var) {
    return var == None ? 0 : 1 + int{var == supposed_} + (2 * int{var >= model_.choiceCount()});
  };
  const bool isFirstSteadier = restlessness(measure.ends[0].var) < restlessness(measure.ends[1].var);
  if (model_.isSymmetric() && isFirstSteadier == (table != nullptr))
    std::swap(zones[0], zones[1]);
  if (table)
    return table->estimate(measure.path, zones[0], zones[1]);
  const Route& route = model_.problem().network.route(zones[0], zones[1]);
  if (!route.exists)
    return Interval::none();
  if (measure.path == PathMeasure::Bandwidth)
    return Interval::point(std::min(route.bandwidth, WidestBandwidth));
  return Interval::point(measure.path == PathMeasure::Latency ? route.latency : route.hops);
}

Interval Estimator::ofMember(const Measure& aggregate, uint32_t candidate) {
  const uint32_t outer = std::exchange(at_[aggregate.cursor], candidate);
  const Interval item = estimate(aggregate.operand());
  at_[aggregate.cursor] = outer;
  return item;
}

/// Without `looksAtEach`, one estimate over all the candidates stands for each open member.
Estimator::Summary Estimator::summarise(const Measure& aggregate, bool looksAtEach) {
  const Latitude& set = partial_->choices[aggregate.var];
  Interval taken = neutralOf(aggregate.fold);
  for (const Lot lot : set.taken) {
    const Interval item = ofMember(aggregate, lot.candidate);
    taken = folded(aggregate.fold, taken,
                   aggregate.fold == Measure::Kind::Sum ? item * Interval::point(lot.units) : item);
  }
  if (set.isDone())
    return {taken, Interval::none()};

  const uint32_t least = set.least - std::min(set.least, set.size);
  const uint32_t most = set.most - set.size;
  Prospects rest;
  auto add = [&](Interval item, uint32_t units) { item.isEmpty() ? rest.doubt() : rest.add(item, units); };
  if (looksAtEach)
    for (const Lot lot : *set.open)
      add(ofMember(aggregate, lot.candidate), lot.units);
  else
    add(ofMember(aggregate, None), most);
  budget_.spend(looksAtEach ? 2 * set.open->size() : 2);
  rest.keep(most);
  return {folded(aggregate.fold, taken, rest.fold(aggregate.fold, least, most)),
          folded(aggregate.fold, taken, rest.fold(aggregate.fold, std::max(least, 1U) - 1, most - 1))};
}

Interval Estimator::ofAggregate(const Measure& aggregate) {
  // One aggregate inside another is summed up again for each member, so it must be quick.
  constexpr size_t MostLookedAt = 32;
  const Latitude& set = partial_->choices[aggregate.var];
  if (!isOutermost(aggregate))
    return summarise(aggregate, !set.isDone() && set.open->size() <= MostLookedAt).whole;
  const Summary& summary = summaries_[aggregate.id];
  if (supposed_ != aggregate.var)
    return summary.whole;
  return overlap(summary.whole,
                 folded(aggregate.fold, summary.butOne, ofMember(aggregate, supposedCandidate_)));
}

bool Estimator::isBound(Var var) const {
  if (!model_.isSet(var))
    return at_[var] != None;
  return partial_->choices[var].size + (supposed_ == var ? 1 : 0) == partial_->choices[var].most;
}

void Estimator::bindEvaluator() {
  for (const Var var : llvm::seq<Var>(0, model_.varCount())) {
    const llvm::ArrayRef<OfferId> candidates = model_.candidates(var);
    if (!isBound(var)) {
      evaluator_.unbind(model_.variable(var));
    } else if (!model_.isSet(var)) {
      evaluator_.bind(model_.variable(var), candidates[at_[var]]);
    } else {
      llvm::SmallVector<OfferId> members;
      for (const Lot lot : partial_->choices[var].taken)
        members.append(lot.units, candidates[lot.candidate]);
      if (supposed_ == var)
        members.insert(llvm::upper_bound(members, candidates[supposedCandidate_]),
                       candidates[supposedCandidate_]);
      evaluator_.bindSet(model_.variable(var), members);
      budget_.spend(members.size());
    }
  }
  budget_.spend(4 * model_.varCount());
}

Interval Estimator::ofOpaque(const Measure& measure) {
  if (!measure.expr || !llvm::all_of(measure.scope, [&](Var var) { return isBound(var); }))
    return Interval::anything();
  bindEvaluator();
  const uint64_t before = evaluator_.steps();
  const Evaluation reading =
      measure.isStrict ? evaluator_.evaluateStrictly(*measure.expr) : evaluator_.evaluate(*measure.expr);
  budget_.spend(3 * (evaluator_.steps() - before));
  if (reading.isSettled && reading.value.isExceptional())
    return Interval::none();
  return reading.isSettled && reading.number() ? Interval::point(*reading.number()) : Interval::anything();
}

Interval Estimator::ofPolicy(const Measure& measure) {
  const Var var = measure.var;
  llvm::SmallVector<uint32_t> members;
  if (supposed_ == var || !model_.isSet(var))
    members.push_back(model_.isSet(var) ? supposedCandidate_ : at_[var]);
  else
    llvm::append_range(members,
                       llvm::map_range(partial_->choices[var].taken, [](Lot lot) { return lot.candidate; }));
  llvm::erase_if(members, [&](uint32_t candidate) {
    return candidate == None || !model_.hasLatePolicy(var, candidate);
  });
  if (!members.empty())
    bindEvaluator();
  const uint64_t before = evaluator_.steps();
  const bool isRefused = llvm::any_of(members, [&](uint32_t candidate) {
    return evaluator_.policyOf(model_.candidates(var)[candidate], model_.choice(var)).isRefuted();
  });
  budget_.spend(3 * (evaluator_.steps() - before));
  return Interval::truth(true, !isRefused, true);
}

} // namespace rsl::selection
