#include "backends/request_backend.h"
#include "backends/text/table.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

/// "a", or for several machines of one node "3 of a".
std::vector<std::string> namesOf(llvm::ArrayRef<OfferUnit> units, const Offers& offers) {
  std::vector<std::string> names;
  while (!units.empty()) {
    const OfferId offer = units.front().offer;
    const size_t count = units.take_while([&](OfferUnit unit) { return unit.offer == offer; }).size();
    names.push_back((count > 1 ? fmt::format("{} of ", count) : "") + printable(offers.nameOf(offer)));
    units = units.drop_front(count);
  }
  return names;
}

std::string describeChosen(const Choice& choice, llvm::ArrayRef<OfferUnit> units, const Offers& offers) {
  constexpr size_t MostListed = 32;
  const std::string names = units.empty() ? "none" : listed(namesOf(units, offers), "and", MostListed);
  if (!choice.isPlace())
    return units.size() > 4 && units.front().offer != units.back().offer
               ? fmt::format("{} ({} in all)", names, units.size())
               : names;
  const bool hasSeveral = offers.unitsOf(units.front().offer) > 1;
  return fmt::format("{} on {}{}", printable(choice.component), names,
                     hasSeveral ? fmt::format(", machine {}", units.front().machine) : "");
}

} // namespace

std::string describePath(const PlannedPath& path, const Pool& pool) {
  double latency = 0;
  for (const LinkId link : path.links)
    latency += pool.links()[link].latency;
  std::string text = llvm::join(
      llvm::map_range(path.zones, [&](ZoneId zone) { return printable(pool.zones()[zone]); }), ", ");
  if (path.links.empty())
    return (path.zones.size() == 1 ? "within " : "") + text;
  text += "; " + formatAmount(latency, dimensions::Time);
  return path.bandwidth > 0
             ? fmt::format("{}, reserving {}", text, formatAmount(path.bandwidth, dimensions::Bandwidth))
             : text;
}

void printRequestReport(const PlannedRequest& planned, llvm::raw_ostream& out) {
  const std::string gap =
      planned.request.objective ? describeGap(planned.plan.value, planned.plan.header) : "";
  print(out, "Plan for request {}: {}{}{}.\n", printable(planned.request.name), planned.summary(),
        gap.empty() ? "" : ", ", gap);
  std::vector<std::pair<std::string, std::string>> rows;
  planned.forEachChoice([&](const std::string& name, const Choice& choice, llvm::ArrayRef<OfferUnit> units) {
    rows.emplace_back(printable(name), describeChosen(choice, units, planned.offers));
  });
  planned.forEachPath([&](const std::string& from, const std::string& to, const PlannedPath& path) {
    rows.emplace_back(printable(from + " -> " + to), describePath(path, planned.offers.pool()));
  });
  size_t width = 0;
  for (const auto& [what, where] : rows)
    width = std::max(width, countCharacters(what));
  for (const auto& [what, where] : rows)
    print(out, "  {:{}}  {}\n", what, width, where);
}

} // namespace rsl
