#include "planner/select/symmetry.h"

#include <llvm/ADT/bit.h>
#include <llvm/Support/xxhash.h>

#include <numeric>

namespace rsl::selection {
namespace {

template <typename T>
uint64_t hashOfBytes(llvm::ArrayRef<T> items) {
  return llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(T)});
}

uint64_t hashOfWords(llvm::ArrayRef<uint64_t> words) { return hashOfBytes(words); }
uint64_t bitsOf(double value) { return llvm::bit_cast<uint64_t>(value); }

bool isCommutative(const Measure& measure) {
  using enum Measure::Kind;
  return llvm::is_contained({Sum, Product, Least, Greatest, And, Or}, measure.kind) ||
         measure.comparison == Op::Equal || measure.comparison == Op::NotEqual;
}

} // namespace

Symmetry::Symmetry(const Model& model, bool looks) : model_(model) {
  using enum Measure::Kind;
  // These may tell apart what the measures do not.
  if (!looks || model.has(Opaque) || model.has(Policy) || !model.problem().offers.ports().empty())
    return;
  for (const Connection& connection : model.request().connections)
    for (const Expr* part : {connection.from.expr, connection.to.expr, connection.bandwidth})
      if (!isChoiceVariable(*part) && !isNamedPlace(*part))
        return;
  if (std::ranges::any_of(model.request().choices, &Choice::isPlace))
    return;
  findTwins();
  findChains();
}

void Symmetry::findTwins() {
  const Offers& offers = model_.problem().offers;
  // Each difference splits the classes further. Those that are no candidates stay in class 0.
  std::vector<uint32_t> classes(offers.size());
  uint32_t classCount = 1;
  auto split = [&](Var var, llvm::function_ref<uint64_t(size_t)> keyOf) {
    llvm::DenseMap<std::pair<uint32_t, uint64_t>, uint32_t> parts;
    for (const auto [candidate, offer] : llvm::enumerate(model_.candidates(var))) {
      const auto [part, isNew] = parts.try_emplace({classes[offer.index()], keyOf(candidate)}, classCount);
      classCount += isNew ? 1 : 0;
      classes[offer.index()] = part->second;
    }
  };
  const bool readsZones = model_.has(Measure::Kind::Network);
  for (const Var var : model_.choices())
    split(var, [&](size_t candidate) {
      return readsZones ? offers.zoneOf(model_.candidates(var)[candidate]).index() : 0;
    });
  for (const Measure* part : model_.parts())
    if (part->kind == Measure::Kind::Column)
      split(part->var, [&](size_t candidate) { return bitsOf(part->column[candidate]); });

  units_.resize(offers.size());
  nextTwin_.resize(offers.size());
  std::vector<OfferId> first(classCount);
  for (const OfferId offer : llvm::reverse(idsBelow<OfferId>(offers.size()))) {
    if (classes[offer.index()] == 0)
      continue;
    const OfferId next = nextTwin_[offer.index()] = std::exchange(first[classes[offer.index()]], offer);
    const uint64_t units =
        uint64_t{model_.freeUnits(offer)} + (next ? std::exchange(units_[next.index()], 0) : 0);
    units_[offer.index()] = std::min<uint64_t>(units, std::numeric_limits<int32_t>::max());
  }
}

bool Symmetry::mayTrade(Var pick) const {
  const Expr* variable = &model_.variable(pick);
  return !model_.choice(pick).isSet() &&
         llvm::none_of(model_.request().connections, [&](const Connection& each) {
           return each.from.expr == variable || each.to.expr == variable;
         });
}

/// A hash of the conditions and the gains, with two choices swapped.
uint64_t Symmetry::fingerprint(Var a, Var b) const {
  auto swapped = [&](Var var) -> uint64_t { return var == a || var == b ? a + b - var : var; };
  std::vector<uint64_t> hashes(model_.measures->size());
  for (const Measure* part : model_.parts()) {
    llvm::SmallVector<uint64_t> words;
    for (const auto [index, operand] : llvm::enumerate(part->operands))
      words.push_back(
          hashOfWords({hashes[operand->id], bitsOf(part->weights.empty() ? 1 : part->weights[index])}));
    if (part->kind == Measure::Kind::Network)
      for (const Measure::End& end : part->ends)
        words.push_back(hashOfWords({swapped(end.var), end.zone.index()}));
    if (isCommutative(*part) ||
        (part->kind == Measure::Kind::Network && part->connection == None && model_.isSymmetric()))
      llvm::sort(words);
    words.append({static_cast<uint64_t>(part->kind), static_cast<uint64_t>(part->type),
                  static_cast<uint64_t>(part->fold), static_cast<uint64_t>(part->comparison),
                  static_cast<uint64_t>(part->path), part->connection, part->cursor, bitsOf(part->constant),
                  swapped(part->var), columnHashes_[part->id]});
    hashes[part->id] = hashOfWords(words);
  }
  auto hashOfAll = [&](llvm::ArrayRef<const Measure*> roots) {
    auto words =
        llvm::to_vector(llvm::map_range(roots, [&](const Measure* root) { return hashes[root->id]; }));
    llvm::sort(words);
    return hashOfWords(words);
  };
  return hashOfWords({hashOfAll(model_.conditions), hashOfAll(model_.gains)});
}

void Symmetry::findChains() {
  constexpr size_t MostChainsTried = 4;
  if (model_.choiceCount() < 2)
    return;
  columnHashes_.resize(model_.measures->size());
  for (const Measure* part : model_.parts())
    columnHashes_[part->id] = hashOfBytes<double>(part->column);
  const uint64_t asWritten = fingerprint(None, None);
  for (const Var pick : llvm::make_filter_range(model_.choices(), [&](Var var) { return mayTrade(var); })) {
    const llvm::MutableArrayRef<Chain> latest = llvm::MutableArrayRef(chains_).take_back(MostChainsTried);
    Chain* chain = llvm::find_if(latest, [&](const Chain& each) {
      return model_.candidates(each.picks.back()) == model_.candidates(pick) &&
             fingerprint(each.picks.back(), pick) == asWritten;
    });
    (chain == latest.end() ? chains_.emplace_back() : *chain).picks.push_back(pick);
  }
  std::erase_if(chains_, [](const Chain& chain) { return chain.picks.size() < 2; });

  // With the best first, the nth pick is bounded by the nth best candidate.
  for (Chain& chain : chains_) {
    std::vector<uint32_t> order(model_.candidates(chain.picks.front()).size());
    std::iota(order.begin(), order.end(), 0);
    for (const Measure* gain : model_.gains)
      if (gain->kind == Measure::Kind::Column && gain->var == chain.picks.front())
        std::ranges::stable_sort(order, std::greater(), [&](uint32_t at) {
          return std::isnan(gain->column[at]) ? -Unlimited : gain->column[at];
        });
    chain.rank.resize(order.size());
    for (const auto [rank, candidate] : llvm::enumerate(order))
      chain.rank[candidate] = rank;
  }
}

Partial Symmetry::space() const {
  Partial all = Partial::of(model_);
  if (units_.empty())
    return all;
  for (const Var var : model_.choices()) {
    Lots lots;
    for (const auto [candidate, offer] : llvm::enumerate(model_.candidates(var)))
      if (const uint32_t units = units_[offer.index()]; units > 0)
        lots.push_back({static_cast<uint32_t>(candidate), model_.choice(var).isSet() ? units : 1});
    all.choices[var].setOpen(std::move(lots));
  }
  return all;
}

Partial Symmetry::spread(Partial binding) const {
  if (units_.empty())
    return binding;
  // For each first twin: the one that is being used up, and how much of that is gone.
  std::map<OfferId, std::pair<OfferId, uint32_t>> progress;
  for (const Var var : model_.choices()) {
    const llvm::ArrayRef<OfferId> candidates = model_.candidates(var);
    Lots lots;
    for (const Lot lot : binding.choices[var].taken) {
      auto& [twin, gone] =
          progress.try_emplace(candidates[lot.candidate], candidates[lot.candidate], 0).first->second;
      for (uint32_t wanted = lot.units; wanted > 0;) {
        const uint32_t units = std::min(wanted, model_.freeUnits(twin) - gone);
        lots.push_back(
            {static_cast<uint32_t>(llvm::lower_bound(candidates, twin) - candidates.begin()), units});
        wanted -= units;
        gone += units;
        if (gone == model_.freeUnits(twin))
          std::tie(twin, gone) = std::pair(nextTwin_[twin.index()], 0);
      }
    }
    std::ranges::sort(lots, {}, &Lot::candidate);
    binding.choices[var].settle(std::move(lots));
  }
  return binding;
}

} // namespace rsl::selection
