#include "ir/plan/ledger_holdings.h"

#include "ir/expr/printer.h"

#include <llvm/ADT/StringMap.h>

namespace rsl {
namespace {

/// By their ends, and for parallel ones a number. Programs that declare other links too still agree on these.
IdVector<LinkId, std::string> linkNamesOf(const Pool& pool) {
  IdVector<LinkId, std::string> names;
  llvm::StringMap<size_t> uses;
  for (const Link& link : pool.links()) {
    std::pair ends(pool.zones()[link.from], pool.zones()[link.to]);
    if (!link.oneWay && ends.second < ends.first)
      std::swap(ends.first, ends.second);
    const std::string name = fmt::format("{} {} {}", ends.first, link.oneWay ? "->" : "--", ends.second);
    const size_t number = ++uses[name];
    names.add(number > 1 ? fmt::format("{} ({})", name, number) : name);
  }
  return names;
}

/// A machine's attribute, which is added to `changed` from its ad if it is not there yet.
Value& currentAttribute(ChangedAttributes& changed, Symbol name, const Ad& ad, Evaluator& evaluator) {
  for (auto& [known, value] : changed)
    if (known.sameIgnoringCase(name))
      return value;
  return changed.emplace_back(name, evaluator.evaluateAttribute(ad, name)).second;
}

void applyBooking(const MachineBooking& booking, const Ad& ad, Evaluator& evaluator,
                  Holdings::Machine& machine) {
  machine.isPicked |= !booking.isShared;
  for (const auto& [name, amount] : booking.taken)
    if (Value& value = currentAttribute(machine.changed, Symbol(name), ad, evaluator); value.isNumber())
      value = Value::real(value.asReal() - amount);
  for (const auto& [name, text] : booking.set) {
    const Expr* expr = evaluator.environment().parseClassAd(text);
    currentAttribute(machine.changed, Symbol(name), ad, evaluator) =
        expr ? evaluator.evaluate(*expr, nullptr) : Value::error();
  }
}

} // namespace

Holdings holdingsOf(const Ledger& ledger, double now, const Offers& offers, Compilation& compilation) {
  llvm::StringMap<OfferId> offerIds;
  for (const OfferId offer : idsBelow<OfferId>(offers.size()))
    offerIds.try_emplace(offers.nameOf(offer), offer);
  llvm::StringMap<LinkId> linkIds;
  for (const std::string& name : linkNamesOf(offers.pool()))
    linkIds.try_emplace(name, LinkId(linkIds.size()));

  Evaluator evaluator(compilation.environment, compilation.arena);
  Holdings holdings;
  for (const Reservation& reservation : ledger.reservations) {
    for (const MachineBooking& booking : reservation.machines) {
      const OfferId offer = offerIds.lookup(booking.name);
      const bool isOver =
          !booking.intervals.empty() && reservation.start + booking.intervals.back().second <= now;
      if (offer && booking.machine < offers.unitsOf(offer) && !isOver)
        applyBooking(booking, offers.adOf(offer), evaluator, holdings.machines[{offer, booking.machine}]);
    }
    for (const LinkBooking& booking : reservation.links)
      if (const LinkId link = linkIds.lookup(booking.name))
        holdings.reserved[link] += booking.bandwidth;
  }
  return holdings;
}

void bookHoldings(const Holdings& before, const Holdings& after, const Offers& offers,
                  Compilation& compilation, Reservation& reservation) {
  Evaluator evaluator(compilation.environment, compilation.arena);
  for (const auto& [unit, machine] : after.machines) {
    Holdings::Machine was = before.find(unit) ? *before.find(unit) : Holdings::Machine();
    MachineBooking booking{offers.nameOf(unit.offer).str(), unit.machine};
    booking.isShared = machine.isPicked == was.isPicked;
    bool isTouched = !booking.isShared;
    for (const auto& [name, value] : machine.changed) {
      const Value old = currentAttribute(was.changed, name, offers.adOf(unit.offer), evaluator);
      // Amounts are kept as differences, so that reservations can be released in any order.
      if (!old.isNumber() || !value.isNumber()) {
        // It is kept even if an earlier reservation has set it alike, since that may be released first.
        booking.set[name.text().str()] = toText(value);
        isTouched |= !old.isSameAs(value);
      } else if (old.asReal() != value.asReal()) {
        booking.taken[name.text().str()] = old.asReal() - value.asReal();
      }
    }
    if (isTouched || !booking.taken.empty())
      reservation.machines.push_back(std::move(booking));
  }
  const IdVector<LinkId, std::string> names = linkNamesOf(offers.pool());
  for (const auto& [link, load] : after.reserved)
    if (load > before.reservedOn(link))
      reservation.links.push_back({names[link], load - before.reservedOn(link)});
}

} // namespace rsl
