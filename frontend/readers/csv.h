#pragma once

#include "ir/model/compilation.h"

namespace rsl {

/// A sample sheet as a record of strings for each row, or nothing after a diagnostic.
///
/// It takes what spreadsheets and people make: commas, semicolons, tabs or bars between cells; quoted cells;
/// spaces around cells; empty rows; comments; titles above the header; and rows of units or totals.
std::optional<std::vector<Value>> readCsv(SourceId source, Compilation& compilation);

} // namespace rsl
