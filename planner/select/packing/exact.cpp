#include "planner/select/packing/exact.h"

#include <numeric>
#include <set>

namespace rsl::selection::packing {
namespace {

/// For the fleets at the root, which takes about 30 ms; and below it.
constexpr size_t MostRootSteps = 2'000'000;
constexpr size_t MostInnerSteps = 200;

bool areInterchangeable(const Item& a, const Item& b) {
  return a.demand == b.demand && a.mask == b.mask && a.charges == b.charges && a.conflicts == b.conflicts &&
         a.draws.empty() && b.draws.empty() && a.residues.empty() && b.residues.empty();
}

} // namespace

ExactPacker::ExactPacker(const PackingProblem& problem, const Valuation& valuation, Budget& budget)
    : problem_(problem), valuation_(valuation), budget_(budget),
      cover_(valuation.types, valuation.prices, problem.dimensions + 1), packing_(problem, budget),
      remainders_(problem.items.size() + 1), isTwin_(problem.items.size()), taken_(valuation.types.size()) {
  orderItems();
  for (const BinKind& kind : problem.kinds)
    for (const auto [rebate, opening] : llvm::zip(rebates_, kind.opening))
      rebate = std::min(rebate, opening);
  remainders_.back().smallest.fill(Unlimited);
  for (const size_t position : llvm::reverse(llvm::seq<size_t>(0, order_.size()))) {
    const Item& item = problem.items[order_[position]];
    isTwin_[position] = position > 0 && areInterchangeable(item, problem.items[order_[position - 1]]);
    Figures least;
    least.fill(Unlimited);
    for (const unsigned kind : problem.masks[item.mask].set_bits()) {
      if (!problem.hasRoom(problem.kinds[kind].capacity, {}, item.demand))
        continue;
      Figures charges{};
      for (const Charge& charge : item.charges)
        charges[charge.form] += problem.chargeOn(charge, kind);
      std::ranges::transform(least, charges, least.begin(), std::ranges::min);
      if (item.charges.empty())
        break;
    }
    hasMisfit_ |= least.front() == Unlimited;
    Remainder& rest = remainders_[position] = remainders_[position + 1];
    std::ranges::transform(rest.charges, least, rest.charges.begin(), std::plus());
    std::ranges::transform(rest.demand, item.demand, rest.demand.begin(), std::plus());
    std::ranges::transform(rest.smallest, item.demand, rest.smallest.begin(), std::ranges::min);
  }
}

/// First those that a move would cost before any machine does, since they have one bin to try. Then those
/// that few kinds allow, and the largest.
void ExactPacker::orderItems() {
  std::vector<std::tuple<bool, size_t, double, uint32_t>> keys;
  for (const auto [index, item] : llvm::enumerate(problem_.items)) {
    const bool stays = llvm::any_of(item.charges, [&](const Charge& charge) {
      return charge.home != Absent &&
             (charge.form < valuation_.pricedForm || charge.form >= problem_.criteria);
    });
    keys.emplace_back(!stays, std::bit_width(problem_.masks[item.mask].count()),
                      -valuation_.sizeOf(item.demand), index);
  }
  llvm::sort(keys);
  for (const auto& key : keys)
    order_.push_back(std::get<uint32_t>(key));
}

/// By the pigeonhole principle.
bool ExactPacker::mayKeepApart(const ConflictSet& conflict) const {
  size_t machines = 0;
  std::set<double> labels;
  for (const auto [index, kind] : llvm::enumerate(problem_.kinds)) {
    auto fits = [&, id = index, &capacity = kind.capacity](uint32_t item) {
      return problem_.allows(problem_.items[item], id) &&
             problem_.hasRoom(capacity, {}, problem_.items[item].demand);
    };
    if (llvm::none_of(conflict.items, fits))
      continue;
    machines += kind.machines.size();
    if (conflict.table != Absent)
      labels.insert(problem_.tables[conflict.table][index]);
    if ((conflict.table == Absent ? machines : labels.size()) >= conflict.items.size())
      return true;
  }
  return false;
}

std::optional<Figures> ExactPacker::rootBound() {
  if (hasMisfit_ || problem_.isContradictory ||
      !llvm::all_of(problem_.conflicts, [&](const ConflictSet& conflict) { return mayKeepApart(conflict); }))
    return std::nullopt;
  double cheapest = Unlimited;
  if (!cover_.search(valuation_.demand, {}, Unlimited, MostRootSteps, budget_,
                     [&](llvm::ArrayRef<size_t> /*counts*/, double cost) { return cheapest = cost; }))
    cheapest = cover_.bound(valuation_.demand);
  Figures bound = boundWithoutFleet(0);
  if (cheapest == Unlimited || excessOf(bound, problem_) > 0)
    return std::nullopt;
  if (valuation_.pricedForm != Absent)
    bound[valuation_.pricedForm] += cheapest;
  return bound;
}

Figures ExactPacker::boundWithoutFleet(size_t position) const {
  Figures bound = packing_.score().figures;
  const auto itemsLeft = static_cast<double>(order_.size() - position);
  for (size_t form = 0; form < problem_.forms; ++form)
    bound[form] += packing_.awaitsResidue(form)
                       ? -Unlimited
                       : remainders_[position].charges[form] + (itemsLeft * rebates_[form]);
  return bound;
}

/// What the open bins have no room for. One that can take no item has none.
Sizes ExactPacker::unmetDemand(size_t position) const {
  const Remainder& rest = remainders_[position];
  Sizes need = rest.demand;
  for (const uint32_t id : opened_) {
    const Bin& bin = packing_.bin(id);
    const Sizes& capacity = problem_.kinds[bin.kind].capacity;
    if (problem_.hasRoom(capacity, bin.load, rest.smallest))
      for (size_t dimension = 0; dimension < problem_.dimensions; ++dimension)
        need[dimension] -= std::max(0.0, capacity[dimension] - bin.load[dimension]);
  }
  need[problem_.dimensions] = valuation_.demand[problem_.dimensions] - static_cast<double>(opened_.size());
  budget_.spend(opened_.size());
  return need;
}

bool ExactPacker::mayImprove(size_t position) {
  Figures bound = boundWithoutFleet(position);
  const Figures incumbent = best_->score().figures;
  auto beats = [&] { return !best_->isPlan() || compareCriteria(bound, incumbent, criteria_, problem_) < 0; };
  budget_.spend(8);
  if (excessOf(bound, problem_) > 0 || !beats())
    return false;

  // The machines that are still needed may cost so much, and no more.
  double allowance = Unlimited;
  if (const size_t form = valuation_.pricedForm;
      best_->isPlan() && form < criteria_ && compareCriteria(bound, incumbent, form, problem_) == 0) {
    const double margin = problem_.noise[form] + (1e-11 * std::abs(incumbent[form]));
    allowance = incumbent[form] - std::exchange(bound[form], incumbent[form]);
    allowance += beats() ? margin : -margin;
  }
  bool isFound = false;
  const bool hasEnded = cover_.search(unmetDemand(position), taken_, allowance, MostInnerSteps, budget_,
                                      [&](llvm::ArrayRef<size_t> /*counts*/, double /*cost*/) {
                                        isFound = true;
                                        return -Unlimited;
                                      });
  return isFound || !hasEnded;
}

bool ExactPacker::improve(Packing& best, size_t criteria, int64_t work) {
  best_ = &best;
  criteria_ = criteria;
  stopAt_ = budget_.left() - work;
  isCutShort_ = false;
  extend(0, 0);
  return !isCutShort_;
}

void ExactPacker::extend(size_t position, size_t firstBin) {
  isCutShort_ |= budget_.left() < stopAt_ || budget_.isSpent();
  if (isCutShort_ || !mayImprove(position))
    return;
  if (position == order_.size())
    return best_->assign(packing_);
  const Item& item = problem_.items[order_[position]];
  for (size_t rank = isTwin_.test(position) ? firstBin : 0; rank < opened_.size() && !isCutShort_; ++rank)
    tryBin(position, opened_[rank], rank);
  for (const unsigned kind : problem_.masks[item.mask].set_bits()) {
    budget_.spend(1);
    if (isCutShort_ || packing_.emptyCount(kind) == 0)
      continue;
    opened_.push_back(packing_.emptyBin(kind));
    ++taken_[valuation_.typeOfKind[kind]];
    tryBin(position, opened_.back(), opened_.size() - 1);
    --taken_[valuation_.typeOfKind[kind]];
    opened_.pop_back();
  }
}

void ExactPacker::tryBin(size_t position, uint32_t bin, size_t rank) {
  if (!packing_.costOf(order_[position], bin))
    return;
  const Figures before = packing_.score().figures;
  packing_.place(order_[position], bin);
  extend(position + 1, rank);
  packing_.remove(order_[position]);
  packing_.restoreFigures(before);
}

} // namespace rsl::selection::packing
