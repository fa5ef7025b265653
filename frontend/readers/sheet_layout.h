// Finding the table in a sample sheet: what separates its cells, and which row is its header.
#pragma once

#include "ir/support/source.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace rsl {

struct SheetRow {
  SourceRange range;
  llvm::SmallVector<std::string, 0> cells;
  /// It starts with `#`, which is not in its first cell.
  bool isComment = false;
  bool followsGap = false;

  /// Without the empty cells with which spreadsheets pad a row.
  size_t usedWidth() const;
};

struct Sheet {
  /// The header and what follows it, without empty rows and comments.
  std::vector<SheetRow> rows;
  /// The opening quote of a cell that has no closing one.
  SourceRange unclosedQuote;
};

Sheet findSheet(SourceId source, llvm::StringRef text);

} // namespace rsl
