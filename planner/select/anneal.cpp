// Simulated annealing: one choice changes at a time, and a worse binding is kept with a chance that falls as
// the work is spent. A broken condition costs more and more. The work does not grow with the candidates.
#include "planner/select/narrower.h"
#include "planner/select/strategy.h"
#include "planner/split_mix.h"

namespace rsl::selection {
namespace {

class Annealer {
public:
  Annealer(const Model& model, const Partial& space, const Options& options)
      : model_(model), space_(space), now_(space), budget_(options, 1.0 / 32), estimator_(model, budget_),
        completion_(model, budget_), random_(options.seed, 0, 0) {
    llvm::copy_if(model.choices(), std::back_inserter(movable_),
                  [&](Var var) { return !space.choices[var].isDone(); });
  }

  Incumbent run() {
    constexpr double FinalTemperature = 1e-3;
    if (!start())
      return {};
    Standing current = standing();
    const auto work = static_cast<double>(budget_.left());
    while (!movable_.empty() && best_.isBeatenBy(space_.bound) && !budget_.isSpent()) {
      const double temperature = std::pow(FinalTemperature, 1 - (static_cast<double>(budget_.left()) / work));
      const Var var = random_.among<Var>(movable_);
      const Lots before = now_.choices[var].taken;
      budget_.spend(16);
      if (!move(var))
        continue;
      const Standing next = standing();
      const double loss = std::isfinite(current.gain - next.gain) ? current.gain - next.gain : 0;
      if (loss != 0)
        typicalLoss_ += (std::abs(loss) - typicalLoss_) / ++lossesSeen_;
      const double cost = (loss == 0 ? 0 : loss / typicalLoss_) +
                          (2 * (next.breach - current.breach) / std::sqrt(temperature));
      if (cost <= 0 || random_.chance(std::exp(-cost / temperature)))
        current = next;
      else
        now_.choices[var].settle(before);
    }
    return std::move(best_);
  }

private:
  struct Standing {
    double gain;
    /// One for each broken condition, and up to one more for how far off it is.
    double breach;
  };

  bool start() {
    constexpr int Tries = 200;
    for (const Var var : movable_)
      now_.choices[var].settle(space_.choices[var].taken);
    for (const Var var : movable_)
      for (int tries = Tries; now_.choices[var].size < space_.choices[var].least;
           tries = add(var) ? Tries : tries - 1)
        if (tries == 0)
          return false;
    return true;
  }

  /// Gives a choice one more unit of a random candidate, if that has one to spare.
  bool add(Var var) {
    const uint32_t candidate = random_.among<Lot>(*space_.choices[var].open).candidate;
    const OfferId offer = model_.candidates(var)[candidate];
    uint32_t picked = 0;
    for (const Var other : model_.choices()) {
      const Lots& taken = now_.choices[other].taken;
      auto offerOf = [&](Lot lot) { return model_.candidates(other)[lot.candidate]; };
      if (const auto lot = std::ranges::lower_bound(taken, offer, {}, offerOf);
          lot != taken.end() && offerOf(*lot) == offer && !model_.choice(other).isPlace())
        picked += lot->units;
    }
    if (!model_.choice(var).isPlace() && picked >= model_.freeUnits(offer))
      return false;
    Latitude& latitude = now_.choices[var];
    latitude.take({candidate, 1});
    latitude.close();
    return true;
  }

  /// Swaps a member, or for a set whose size may change also adds or drops one.
  bool move(Var var) {
    const Latitude& limits = space_.choices[var];
    Latitude& latitude = now_.choices[var];
    const size_t kind = limits.least == limits.most ? 2 : random_.below(4);
    if (kind == 0 || latitude.taken.empty())
      return latitude.size < limits.most && add(var);
    if (kind == 1 && latitude.size <= limits.least)
      return false;
    Lots before = latitude.taken;
    Lots fewer = before;
    if (const auto lot = fewer.begin() + static_cast<ptrdiff_t>(random_.below(fewer.size()));
        --lot->units == 0)
      fewer.erase(lot);
    latitude.settle(std::move(fewer));
    if (kind == 1 || add(var))
      return true;
    latitude.settle(std::move(before));
    return false;
  }

  Standing standing() {
    estimator_.load(now_);
    Standing result{estimator_.mostOf(model_.gains), 0};
    result.breach = result.gain == -Unlimited ? 1 : 0;
    for (const Measure* condition : model_.conditions) {
      if (estimator_.estimate(*condition).mayBeTrue())
        continue;
      result.breach += 1;
      if (condition->kind == Measure::Kind::Compare && condition->comparison < Op::Equal) {
        const double left = estimator_.estimate(condition->operand(0)).low;
        const double right = estimator_.estimate(condition->operand(1)).low;
        const double gap = std::abs(left - right) / (std::abs(left) + std::abs(right));
        result.breach += std::isfinite(gap) ? gap : 1;
      }
    }
    if (result.breach == 0 && best_.isBeatenBy(result.gain))
      completion_.improve(now_, best_, Completion::UsualAllowance / 64);
    return result;
  }

  const Model& model_;
  const Partial& space_;
  Partial now_;
  Budget budget_;
  Estimator estimator_;
  Completion completion_;
  SplitMix random_;
  std::vector<Var> movable_;
  Incumbent best_;
  double typicalLoss_ = 0;
  double lossesSeen_ = 0;
};

Finding selectByAnnealing(const Model& model, const Options& options) {
  const NarrowedSpace start(model, options);
  return {start.hasRoom ? annealOver(model, start.space, options) : Incumbent(), start.bound()};
}

} // namespace

Incumbent annealOver(const Model& model, const Partial& space, const Options& options) {
  return Annealer(model, space, options).run();
}

const Strategy Anneal{"anneal", selectByAnnealing};

} // namespace rsl::selection
