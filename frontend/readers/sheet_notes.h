// Rows that people put into a table, but that are not data. `rows` are those below the header.
#pragma once

#include "frontend/readers/sheet_layout.h"

namespace rsl {

/// Whether the first row gives the columns' units, or is a rule of dashes.
bool startsWithUnits(llvm::ArrayRef<SheetRow> rows);

/// Whether the last row sums the others up.
bool endsWithTotal(llvm::ArrayRef<SheetRow> rows);

} // namespace rsl
