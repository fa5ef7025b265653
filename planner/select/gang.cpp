// Gang matching (Raman, Livny and Solomon, 2003): backtracking over the ports, with an index for each, up to
// the first whole gang. A port tries its candidates in order of rank.
#include "planner/select/strategy.h"

namespace rsl::selection {
namespace {

class GangSearch {
public:
  GangSearch(const Model& model, const Options& options, bool isDynamic)
      : model_(model), isDynamic_(isDynamic), budget_(options), estimator_(model, budget_),
        completion_(model, budget_), gang_(Partial::of(model)) {}

  Finding run() {
    if (!fillNextPort() && isWhole_)
      finding_.bound = -Unlimited;
    return std::move(finding_);
  }

private:
  using Ranked = std::vector<std::pair<double, Lot>>;

  /// One probe: the candidates of a port that go with the ports that are filled, each with its rank.
  Ranked probe(Var port) {
    ++finding_.probes;
    std::optional<Lots> joined;
    for (const Join& join : model_.joins)
      if (const Latitude& other = gang_.choices[join.key->var]; join.sought->var == port && other.isDone())
        joined = join.narrow(joined ? *joined : *gang_.choices[port].open, other.taken.front().candidate);

    const auto taken = unitsTaken(gang_, model_);
    Ranked found;
    for (const Lot lot : joined ? *joined : *gang_.choices[port].open) {
      const OfferId offer = model_.candidates(port)[lot.candidate];
      budget_.spend(1);
      if (!model_.choice(port).isPlace() && taken.contains(offer.index()) &&
          taken.at(offer.index()) >= model_.freeUnits(offer))
        continue;
      estimator_.suppose(port, lot.candidate);
      if (estimator_.mayAllHold(model_.conditionsOn(port)))
        found.emplace_back(-estimator_.mostOf(model_.gains), lot);
    }
    estimator_.forget();
    return found;
  }

  /// Returns whether there is a gang.
  bool fillNextPort() {
    if (gang_.isDone()) {
      isWhole_ &= completion_.improve(gang_, finding_.best);
      return static_cast<bool>(finding_.best);
    }
    estimator_.load(gang_);
    Var port = None;
    Ranked candidates;
    for (const Var var : model_.choices()) {
      if (gang_.choices[var].isDone() || (port != None && (!isDynamic_ || candidates.empty())))
        continue;
      if (port != None && budget_.isOutOfTime())
        break;
      if (Ranked found = probe(var); port == None || found.size() < candidates.size())
        std::tie(port, candidates) = std::pair(var, std::move(found));
    }
    std::ranges::stable_sort(candidates, {}, &Ranked::value_type::first);

    const Latitude open = gang_.choices[port];
    for (const Lot lot : llvm::make_second_range(candidates)) {
      if (budget_.isSpent()) {
        isWhole_ = false;
        break;
      }
      gang_.choices[port].settle({lot});
      if (fillNextPort())
        return true;
    }
    gang_.choices[port] = open;
    return false;
  }

  const Model& model_;
  bool isDynamic_;
  Budget budget_;
  Estimator estimator_;
  Completion completion_;
  Partial gang_;
  Finding finding_;
  bool isWhole_ = true;
};

template <bool IsDynamic>
Finding matchGang(const Model& model, const Options& options) {
  return GangSearch(model, options, IsDynamic).run();
}

std::string gangMisfit(const Model& model) {
  const auto set = std::ranges::find_if(model.request().choices, &Choice::isSet);
  return set == model.request().choices.end()
             ? ""
             : fmt::format("a port takes one resource, and '{}' is a set", set->name);
}

} // namespace

const Strategy Gang{"gang", matchGang<true>, gangMisfit};
const Strategy GangFixed{"gang-fixed", matchGang<false>, gangMisfit};

} // namespace rsl::selection
