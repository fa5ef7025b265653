#pragma once

#include "ir/model/request.h"

namespace rsl {

/// The attributes of a machine that effects have changed, in the units of its ad.
using ChangedAttributes = llvm::SmallVector<std::pair<Symbol, Value>, 2>;

/// What earlier requests have taken. A machine that one of them picked is gone. One that its places changed
/// can take more places, but no pick.
struct Holdings {
  struct Machine {
    bool isPicked = false;
    ChangedAttributes changed;
  };
  std::map<OfferUnit, Machine> machines;
  /// Bytes a second.
  std::map<LinkId, double> reserved;

  /// Null for one that nothing has touched.
  const Machine* find(OfferUnit unit) const {
    const auto found = machines.find(unit);
    return found == machines.end() ? nullptr : &found->second;
  }
  /// The machines of `offer` that are picked or changed.
  auto heldOf(OfferId offer) const {
    return llvm::make_range(machines.lower_bound({offer, 0}), machines.upper_bound({offer, ~0U}));
  }
  double reservedOn(LinkId link) const {
    const auto found = reserved.find(link);
    return found == reserved.end() ? 0 : found->second;
  }
};

/// Whether `link` can carry `load`.
inline bool carries(const Link& link, double load) { return atMost(load, link.bandwidth); }

} // namespace rsl
