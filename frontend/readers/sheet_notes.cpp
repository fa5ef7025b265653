#include "frontend/readers/sheet_notes.h"

#include "frontend/readers/reading.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rsl {
namespace {

/// The cells of one column in some rows.
auto columnOf(llvm::ArrayRef<SheetRow> rows, size_t column) {
  return llvm::map_range(rows, [column](const SheetRow& row) {
    return column < row.cells.size() ? llvm::StringRef(row.cells[column]) : llvm::StringRef();
  });
}

/// Whatever else stands between the digits is taken to group them.
std::optional<double> figureIn(llvm::StringRef cell, char point) {
  if (llvm::any_of(cell, llvm::isAlpha))
    return parseNumber(cell);
  std::string plain;
  for (const char c : cell)
    if (llvm::isDigit(c) || c == '-' || c == point)
      plain += c == point ? '.' : c;
  return parseNumber(plain);
}

bool isFigure(llvm::StringRef cell) { return figureIn(cell, '.') || figureIn(cell, ','); }
bool isMissingValue(llvm::StringRef cell) {
  return llvm::is_contained<llvm::StringRef>({"", "na", "n/a", "nan", "null", "none", "?"}, cell.lower());
}

bool holdsFigures(llvm::ArrayRef<SheetRow> rows, size_t column) {
  return llvm::any_of(columnOf(rows, column), isFigure) &&
         llvm::all_of(columnOf(rows, column),
                      [](llvm::StringRef cell) { return isFigure(cell) || isMissingValue(cell); });
}

/// Whether every row has text there, as it has in a column of names.
bool holdsNames(llvm::ArrayRef<SheetRow> rows, size_t column) {
  return !llvm::is_contained(columnOf(rows, column), "") && !holdsFigures(rows, column);
}

/// "-", ":---", "(s)" or "[GB]".
bool isAnnotation(llvm::StringRef cell) {
  return (cell.contains('-') && cell.trim("-:").empty()) || (cell.starts_with('(') && cell.ends_with(')')) ||
         (cell.starts_with('[') && cell.ends_with(']'));
}

bool addsUpTo(llvm::StringRef total, llvm::ArrayRef<SheetRow> rows, size_t column) {
  return llvm::any_of(llvm::StringRef(".,"), [&](char point) {
    double sum = 0;
    for (const llvm::StringRef cell : columnOf(rows, column))
      sum += figureIn(cell, point).value_or(0);
    // A spreadsheet shows each figure rounded.
    const std::optional<double> stated = figureIn(total, point);
    return stated && sum != 0 && std::abs(*stated - sum) <= 1e-3 * std::abs(sum);
  });
}

bool isTotalLabel(llvm::StringRef cell) {
  return llvm::is_contained<llvm::StringRef>({"total", "totals", "grand total", "sum", "summe", "gesamt"},
                                             cell.rtrim(": ").lower());
}

} // namespace

bool startsWithUnits(llvm::ArrayRef<SheetRow> rows) {
  if (rows.size() < 2 || rows.front().cells.size() < 2)
    return false;
  const llvm::ArrayRef<SheetRow> below = rows.drop_front();
  bool hasUnit = false;
  bool hasWord = false;
  bool lacksName = false;
  for (const auto [column, text] : llvm::enumerate(rows.front().cells)) {
    const llvm::StringRef cell = text;
    if (cell.empty())
      continue;
    if (isAnnotation(cell) && llvm::none_of(columnOf(below, column), isAnnotation))
      hasUnit = true;
    else if (llvm::isDigit(cell.front()) || isFigure(cell) || isMissingValue(cell) ||
             !holdsFigures(below, column))
      return false;
    else
      (guessUnit(cell).empty() ? hasWord : hasUnit) = true;
  }
  // Any word will do above figures, if the row names nothing. The last row may be a total that does not
  // either.
  for (const auto [column, cell] : llvm::enumerate(rows.front().cells))
    lacksName |= hasWord && cell.empty() && holdsNames(below.drop_back(below.size() > 1 ? 1 : 0), column);
  return hasUnit || lacksName;
}

bool endsWithTotal(llvm::ArrayRef<SheetRow> rows) {
  if (rows.size() < 3)
    return false;
  const llvm::ArrayRef<SheetRow> above = rows.drop_back();
  bool isLabelled = false;
  bool hasFigure = false;
  bool addsUp = false;
  bool lacksName = false;
  for (const auto [column, cell] : llvm::enumerate(rows.back().cells)) {
    if (cell.empty() || cell == "-") {
      lacksName |= holdsNames(above, column);
    } else if (!hasFigure && isTotalLabel(cell) && llvm::none_of(columnOf(above, column), isTotalLabel)) {
      isLabelled = true;
    } else if (column > 0 && isFigure(cell)) {
      hasFigure = true;
      addsUp |= addsUpTo(cell, above, column);
    } else {
      return false;
    }
  }
  // Any one of the three signs can be chance: a sample may be called "total".
  return isLabelled ? addsUp || lacksName : addsUp && lacksName;
}

} // namespace rsl
