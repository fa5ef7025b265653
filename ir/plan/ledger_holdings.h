// A ledger as requests see it. They hold what they take until it is released.
#pragma once

#include "ir/model/compilation.h"
#include "ir/model/holdings.h"
#include "ir/plan/ledger.h"

namespace rsl {

/// What is booked at `now` or later.
Holdings holdingsOf(const Ledger& ledger, double now, const Offers& offers, Compilation& compilation);

/// Adds to `reservation` what `after` holds beyond `before`.
void bookHoldings(const Holdings& before, const Holdings& after, const Offers& offers,
                  Compilation& compilation, Reservation& reservation);

} // namespace rsl
