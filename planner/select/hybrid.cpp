// The hybrid searches of recipes (Huang and Steenkiste, 2004): each choice keeps the candidates that are best
// for it alone, and exhaustive search or annealing goes through those. Of n candidates it keeps the square
// root.
#include "planner/select/narrower.h"
#include "planner/select/strategy.h"

namespace rsl::selection {
namespace {

Partial shortlisted(const Model& model, const NarrowedSpace& start) {
  constexpr size_t Fewest = 4;
  size_t picked = 0;
  for (const Choice& choice : model.request().choices)
    picked += choice.isPlace() ? 0 : choice.most;
  Partial space = start.space;
  for (const auto [var, latitude] : llvm::enumerate(space.choices)) {
    std::vector<Prospect> prospects = start.narrower.prospectsOf(var).vec();
    const auto count =
        std::max({Fewest, picked + 1, static_cast<size_t>(std::ceil(std::sqrt(prospects.size())))});
    // A choice that has no gain of its own has no candidates that are better for it.
    if (prospects.size() <= count ||
        llvm::all_equal(llvm::map_range(prospects, [](const Prospect& each) { return each.own; })))
      continue;
    std::ranges::stable_sort(prospects, std::greater(), &Prospect::own);
    Lots lots(count);
    std::ranges::transform(llvm::ArrayRef(prospects).take_front(count), lots.begin(), &Prospect::lot);
    std::ranges::sort(lots, {}, &Lot::candidate);
    latitude.setOpen(std::move(lots));
  }
  return space;
}

template <bool Anneals>
Finding selectFromShortlists(const Model& model, const Options& options) {
  const NarrowedSpace start(model, options);
  Finding finding{{}, start.bound()};
  Budget budget(options, 0.25);
  if (start.hasRoom && Anneals)
    finding.best = annealOver(model, shortlisted(model, start), options);
  else if (start.hasRoom)
    tryEveryBinding(model, shortlisted(model, start), budget, finding.best);
  return finding;
}

} // namespace

const Strategy Hybrid{"hybrid", selectFromShortlists<false>};
const Strategy HybridAnneal{"hybrid-anneal", selectFromShortlists<true>};

} // namespace rsl::selection
