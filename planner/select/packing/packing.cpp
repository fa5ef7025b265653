#include "planner/select/packing/packing.h"

#include <numeric>

namespace rsl::selection::packing {
namespace {

/// A step of the plain evaluator, in tries of an item in a bin.
constexpr size_t EvaluationWork = 4;

void enlist(std::vector<uint32_t>& list, std::vector<uint32_t>& positions, uint32_t id) {
  positions[id] = list.size();
  list.push_back(id);
}

void delist(std::vector<uint32_t>& list, std::vector<uint32_t>& positions, uint32_t id) {
  positions[list.back()] = positions[id];
  list[positions[id]] = list.back();
  list.pop_back();
}

int compareFigures(double a, double b, double noise) {
  const bool areClose = std::isfinite(a - b) && std::abs(a - b) <= noise + (1e-11 * std::abs(b));
  return areClose ? 0 : int{a > b} - int{a < b};
}

} // namespace

double excessOf(const Figures& figures, const PackingProblem& problem) {
  double excess = 0;
  for (size_t form = problem.criteria; form < problem.forms; ++form)
    if (figures[form] > problem.noise[form])
      excess += figures[form];
  return excess;
}

int compareCriteria(const Figures& a, const Figures& b, size_t criteria, const PackingProblem& problem) {
  for (size_t form = 0; form < criteria; ++form)
    if (const int order = compareFigures(a[form], b[form], problem.noise[form]))
      return order;
  return 0;
}

int compareScores(const PackingScore& a, const PackingScore& b, const PackingProblem& problem) {
  if (a.unplaced != b.unplaced)
    return a.unplaced < b.unplaced ? -1 : 1;
  const int order = compareFigures(excessOf(a.figures, problem), excessOf(b.figures, problem), 0);
  return order != 0 ? order : compareCriteria(a.figures, b.figures, problem.criteria, problem);
}

Packing::Packing(const PackingProblem& problem, Budget& budget)
    : problem_(problem), budget_(budget), evaluator_(problem.request), binOf_(problem.items.size(), Absent),
      empty_(problem.kinds.size()), unplaced_(problem.items.size()), made_(problem.kinds.size()),
      firstBins_(problem.kinds.size(), Absent), figures_(problem.constants),
      residueValues_(problem.residues.size()), isInJournal_(problem.items.size()),
      figuresAtCheckpoint_(figures_) {
  std::iota(unplaced_.begin(), unplaced_.end(), 0);
  itemPositions_ = unplaced_;
  for (const Residue& residue : problem.residues) {
    missing_.push_back(residue.items.size());
    if (residue.form != Absent)
      ++awaited_[residue.form];
  }
}

uint32_t Packing::emptyBin(uint32_t kind, size_t nth) {
  while (empty_[kind].size() <= nth) {
    if (made_[kind] == 0)
      firstBins_[kind] = bins_.size();
    binPositions_.emplace_back();
    enlist(empty_[kind], binPositions_, bins_.size());
    bins_.push_back({kind, problem_.kinds[kind].machines[made_[kind]++]});
  }
  return empty_[kind][nth];
}

uint32_t Packing::homeBin(const Item& item) {
  return made_[item.home] == 0 ? emptyBin(item.home) : firstBins_[item.home];
}

bool Packing::keepsApart(const Item& item, const Bin& bin) const {
  for (const uint32_t id : item.conflicts) {
    const ConflictSet& conflict = problem_.conflicts[id];
    budget_.spend(conflict.table == Absent ? bin.items.size() : conflict.items.size());
    auto isIn = [&](uint32_t other) { return llvm::is_contained(problem_.items[other].conflicts, id); };
    auto hasLabel = [&](uint32_t other) {
      const std::vector<double>& labels = problem_.tables[conflict.table];
      return binOf_[other] != Absent && labels[bins_[binOf_[other]].kind] == labels[bin.kind];
    };
    if (conflict.table == Absent ? llvm::any_of(bin.items, isIn) : llvm::any_of(conflict.items, hasLabel))
      return false;
  }
  return true;
}

bool Packing::fitsInTurn(const Item& item, const Bin& bin) const {
  llvm::SmallVector<Draw, 32> draws(item.draws.begin(), item.draws.end());
  for (const uint32_t other : bin.items)
    llvm::append_range(draws, problem_.items[other].draws);
  std::ranges::sort(draws, {}, &Draw::place);
  budget_.spend(2 * draws.size());
  Sizes left = problem_.kinds[bin.kind].capacity;
  for (const Draw& draw : draws) {
    if (!PackingProblem::isEnough(left[draw.dimension], draw.needs))
      return false;
    left[draw.dimension] -= draw.takes;
  }
  return true;
}

void Packing::bind(const Item& item, const Bin& bin) {
  if (!item.residues.empty())
    for (const uint32_t place : item.places)
      evaluator_.bind(problem_.request.request.choices[place], bin.machine);
}

std::optional<double> Packing::evaluate(const Residue& residue) {
  const uint64_t before = evaluator_.steps();
  const bool isCondition = residue.form == Absent;
  const Evaluation reading =
      isCondition ? evaluator_.evaluate(*residue.expr) : evaluator_.evaluateStrictly(*residue.expr);
  budget_.spend(EvaluationWork * (4 + evaluator_.steps() - before));
  if (isCondition ? !reading.holds() : !reading.number())
    return std::nullopt;
  return isCondition ? 0 : residue.weight * *reading.number();
}

void Packing::addCharges(const Item& item, uint32_t kind, double sign, Figures& figures) const {
  for (const Charge& charge : item.charges)
    figures[charge.form] += sign * problem_.chargeOn(charge, kind);
}

std::optional<Figures> Packing::costOf(uint32_t item, uint32_t bin) {
  const Item& own = problem_.items[item];
  const Bin& target = bins_[bin];
  budget_.spend(1);
  if (!problem_.hasRoom(problem_.kinds[target.kind].capacity, target.load, own.demand) ||
      !problem_.allows(own, target.kind) || !keepsApart(own, target) ||
      (!own.draws.empty() && !fitsInTurn(own, target)))
    return std::nullopt;
  Figures added{};
  addCharges(own, target.kind, 1, added);
  bind(own, target);
  budget_.spend(3 + own.residues.size());
  for (const uint32_t id : own.residues) {
    const Residue& residue = problem_.residues[id];
    const std::optional<double> value = missing_[id] == 1 ? evaluate(residue) : 0;
    if (!value)
      return std::nullopt;
    if (residue.form != Absent)
      added[residue.form] += *value;
  }
  return added;
}

void Packing::setOpen(uint32_t bin, bool isOpen) {
  std::vector<uint32_t>& empty = empty_[bins_[bin].kind];
  delist(isOpen ? empty : open_, binPositions_, bin);
  enlist(isOpen ? open_ : empty, binPositions_, bin);
  for (size_t form = 0; form < problem_.forms; ++form)
    figures_[form] += (isOpen ? 1 : -1) * problem_.kinds[bins_[bin].kind].opening[form];
}

void Packing::remember(uint32_t item) {
  if (!isInJournal_.test(item))
    journal_.emplace_back(item, binOf_[item]);
  isInJournal_.set(item);
}

void Packing::place(uint32_t item, uint32_t bin) {
  const Item& own = problem_.items[item];
  Bin& target = bins_[bin];
  budget_.spend(4);
  remember(item);
  if (target.items.empty())
    setOpen(bin, true);
  target.items.push_back(item);
  for (size_t dimension = 0; dimension < problem_.dimensions; ++dimension)
    target.load[dimension] += own.demand[dimension];
  binOf_[item] = bin;
  delist(unplaced_, itemPositions_, item);
  addCharges(own, target.kind, 1, figures_);
  bind(own, target);
  for (const uint32_t id : own.residues) {
    const Residue& residue = problem_.residues[id];
    if (--missing_[id] == 0 && residue.form != Absent) {
      figures_[residue.form] += residueValues_[id] = evaluate(residue).value_or(0);
      --awaited_[residue.form];
    }
  }
}

void Packing::remove(uint32_t item) {
  const Item& own = problem_.items[item];
  remember(item);
  const uint32_t bin = std::exchange(binOf_[item], Absent);
  Bin& source = bins_[bin];
  budget_.spend(4 + (source.items.size() / 2));
  source.items.erase(llvm::find(source.items, item));
  // Summed anew, so that rounding does not build up.
  source.load = {};
  for (const uint32_t other : source.items)
    for (size_t dimension = 0; dimension < problem_.dimensions; ++dimension)
      source.load[dimension] += problem_.items[other].demand[dimension];
  if (source.items.empty())
    setOpen(bin, false);
  enlist(unplaced_, itemPositions_, item);
  addCharges(own, source.kind, -1, figures_);
  for (const uint32_t id : own.residues) {
    const Residue& residue = problem_.residues[id];
    if (missing_[id]++ == 0 && residue.form != Absent) {
      figures_[residue.form] -= residueValues_[id];
      ++awaited_[residue.form];
    }
  }
}

void Packing::checkpoint() {
  for (const uint32_t item : llvm::make_first_range(journal_))
    isInJournal_.reset(item);
  journal_.clear();
  figuresAtCheckpoint_ = figures_;
}

void Packing::rollBack() {
  for (const uint32_t item : llvm::make_first_range(journal_))
    if (binOf_[item] != Absent)
      remove(item);
  for (const auto& [item, bin] : journal_)
    if (bin != Absent)
      place(item, bin);
  figures_ = figuresAtCheckpoint_;
  checkpoint();
}

void Packing::assign(const Packing& other) {
  for (const uint32_t item : llvm::seq<uint32_t>(0, binOf_.size()))
    if (binOf_[item] != Absent)
      remove(item);
  figures_ = problem_.constants;
  for (const uint32_t id : other.open_) {
    const uint32_t bin = emptyBin(other.bins_[id].kind);
    for (const uint32_t item : other.bins_[id].items)
      place(item, bin);
  }
}

std::vector<OfferUnit> Packing::machines() const {
  std::vector<OfferUnit> machines(problem_.request.request.choices.size());
  std::vector<uint32_t> taken(problem_.kinds.size());
  std::vector<const OfferUnit*> ofBin(bins_.size());
  for (const auto [item, bin] : llvm::zip(problem_.items, binOf_)) {
    const uint32_t kind = bins_[bin].kind;
    if (!ofBin[bin])
      ofBin[bin] = &problem_.kinds[kind].machines[taken[kind]++];
    for (const uint32_t place : item.places)
      machines[place] = *ofBin[bin];
  }
  return machines;
}

} // namespace rsl::selection::packing
