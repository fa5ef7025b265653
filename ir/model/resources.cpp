#include "ir/model/resources.h"

#include "ir/support/text.h"

namespace rsl {

std::string ResourceKind::amount(double units) const {
  return dimension == dimensions::Data ? formatBytes(units) : fmt::format("{:.10g}", units);
}

std::string ResourceKind::describe(double units) const {
  return fmt::format("{} {}", amount(units), units == 1 ? noun.rtrim('s') : noun);
}

double copiesThatFit(const ResourceVector& held, const ResourceVector& capacity) {
  // Ten tasks of 0.1 cores fit one core, whatever the quotient rounds to.
  constexpr double Rounding = 1 + 1e-13;
  double copies = Unlimited;
  for (size_t kind = 0; kind < HeldKindCount; ++kind)
    if (held[kind] > 0)
      copies = std::min(copies, std::floor(capacity[kind] / held[kind] * Rounding));
  return copies;
}

double costRate(const TaskClass& tasks, const Node& node, const Pool& pool, uint32_t attempt) {
  double rate = 0;
  for (const ResourceKind& kind : ResourceKinds)
    if (kind.price)
      rate += tasks.demand(attempt).*kind.needed * node.*kind.price;
  for (const Hold& hold : tasks.holds)
    rate += hold.count * pool.resource(hold.resource).price;
  return rate;
}

} // namespace rsl
