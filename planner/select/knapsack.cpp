// Dynamic programming for one set whose gain is a sum, under limits that are sums. For each size, it keeps
// the packings that no other beats in gain and in every limit at once, so the figures need not be whole
// numbers.
#include "planner/select/linear.h"
#include "planner/select/strategy.h"

namespace rsl::selection {
namespace {

/// The limits, or nothing if a condition is not one.
std::optional<std::vector<SummedLimit>> summedLimits(const Model& model) {
  const SearchOptions options;
  const Partial space = Partial::of(model);
  Budget uncounted(options);
  Estimator estimator(model, uncounted);
  estimator.load(space);
  std::vector<SummedLimit> all;
  for (const Measure* condition : model.conditions) {
    std::vector<SummedLimit> limits = limitsOf(model, *condition, estimator);
    if (limits.empty() && condition->kind != Measure::Kind::Constant)
      return std::nullopt;
    std::ranges::move(limits, std::back_inserter(all));
  }
  return all;
}

class KnapsackTable {
public:
  KnapsackTable(const Model& model, const Options& options)
      : model_(model), set_(model.choice(0)), gain_(linearGain(model)), limits_(*summedLimits(model)),
        budget_(options, 0.5) {}

  Finding run() {
    Lots items = model_.allLots(0);
    std::erase_if(items, [&](Lot lot) {
      return std::isnan(gain_.at(0, lot.candidate)) || llvm::any_of(limits_, [&](const SummedLimit& limit) {
               return std::isnan(limit.form.at(0, lot.candidate));
             });
    });
    // If the budget runs out, those that were looked at are the best.
    std::ranges::stable_sort(items, std::greater(), [&](Lot lot) { return gain_.at(0, lot.candidate); });
    Load empty{gain_.constant, {}, None};
    for (const SummedLimit& limit : limits_) {
      empty.used.push_back(limit.form.constant);
      double& relief = reliefs_.emplace_back(0);
      for (const Lot lot : items)
        relief = std::min(relief, limit.form.at(0, lot.candidate));
    }
    bySize_.push_back({empty});
    for (const Lot lot : items)
      for (uint32_t unit = 0;
           unit < std::min(lot.units, set_.most) && (isWhole_ = isWhole_ && !budget_.isSpent()); ++unit)
        add(lot.candidate);
    return bestLoad();
  }

private:
  struct Load {
    double gain;
    /// The value of each limit's form.
    llvm::SmallVector<double, 2> used;
    /// Its last entry in `steps_`.
    uint32_t step;
  };

  void add(uint32_t candidate) {
    if (bySize_.size() <= set_.most)
      bySize_.emplace_back();
    for (size_t size = bySize_.size() - 1; size > 0; --size) {
      std::vector<Load> grown;
      for (const Load& smaller : bySize_[size - 1])
        if (Load load = smaller; extend(load, candidate, set_.most - size))
          grown.push_back(std::move(load));
      budget_.spend(2 + (8 * (grown.size() + bySize_[size].size())));
      merge(bySize_[size], grown, candidate);
    }
  }

  /// Returns false if a limit cannot be kept, even with `room` more members.
  bool extend(Load& load, uint32_t candidate, size_t room) const {
    load.gain += gain_.at(0, candidate);
    for (const auto [used, limit, relief] : llvm::zip(load.used, limits_, reliefs_)) {
      used += limit.form.at(0, candidate);
      if (used + (static_cast<double>(room) * relief) > limit.tolerance)
        return false;
    }
    return true;
  }

  /// Both are in order of falling gain, and so is the result.
  void merge(std::vector<Load>& loads, std::vector<Load>& grown, uint32_t candidate) {
    constexpr size_t MostCompared = 64;
    std::vector<Load> kept;
    for (auto old = loads.begin(), fresh = grown.begin(); old != loads.end() || fresh != grown.end();) {
      const bool isFresh = old == loads.end() || (fresh != grown.end() && fresh->gain > old->gain);
      Load& load = isFresh ? *fresh++ : *old++;
      // With one limit, the last that was kept uses the least.
      const llvm::ArrayRef<Load> rivals =
          llvm::ArrayRef(kept).take_back(limits_.size() > 1 ? MostCompared : 1);
      budget_.spend(rivals.size() / 4);
      if (llvm::any_of(llvm::reverse(rivals), [&](const Load& rival) {
            return std::ranges::equal(rival.used, load.used, std::less_equal());
          }))
        continue;
      if (isFresh)
        steps_.emplace_back(candidate, std::exchange(load.step, steps_.size()));
      kept.push_back(std::move(load));
    }
    loads = std::move(kept);
  }

  bool keepsLimits(const Load& load) const {
    return std::ranges::equal(load.used, limits_, [](double used, const SummedLimit& limit) {
      return limit.isStrict ? used < -limit.tolerance : used <= limit.tolerance;
    });
  }

  Finding bestLoad() {
    Finding finding{{}, isWhole_ ? -Unlimited : Unlimited};
    budget_.refill(2 * Completion::UsualAllowance);
    Completion completion(model_, budget_);
    std::vector<const Load*> best;
    for (const std::vector<Load>& loads :
         llvm::drop_begin(bySize_, std::min<size_t>(set_.least, bySize_.size())))
      if (const auto first = llvm::find_if(loads, [&](const Load& load) { return keepsLimits(load); });
          first != loads.end())
        best.push_back(&*first);
    std::ranges::stable_sort(best, std::greater(), &Load::gain);
    for (const Load* load : best) {
      finding.bound = std::max(finding.bound, load->gain);
      if (finding.best)
        break;
      Partial binding{std::vector<Latitude>(1), {}};
      for (uint32_t step = load->step; step != None; step = steps_[step].second)
        binding.choices[0].take({steps_[step].first, 1});
      binding.choices[0].close();
      completion.improve(binding, finding.best);
    }
    return finding;
  }

  const Model& model_;
  const Choice& set_;
  const LinearForm gain_;
  const std::vector<SummedLimit> limits_;
  Budget budget_;
  /// For each limit: the most that a member takes off it, as a number that is not positive.
  std::vector<double> reliefs_;
  std::vector<std::vector<Load>> bySize_;
  /// A candidate, and the step before it.
  std::vector<std::pair<uint32_t, uint32_t>> steps_;
  bool isWhole_ = true;
};

Finding packKnapsack(const Model& model, const Options& options) {
  return KnapsackTable(model, options).run();
}

std::string knapsackMisfit(const Model& model) {
  if (model.choiceCount() != 1 || !model.choice(0).isSet())
    return "it needs just one pick, with a 'count'";
  if (const LinearForm gain = linearGain(model); !gain.rest.empty() || std::isnan(gain.constant))
    return "the objective is not a sum over the set's members";
  return summedLimits(model)
             ? ""
             : "a condition is neither a limit on a sum over the members nor a test of each alone";
}

} // namespace

const Strategy Knapsack{"knapsack", packKnapsack, knapsackMisfit};

} // namespace rsl::selection
