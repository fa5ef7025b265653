#include "frontend/readers/sheet_layout.h"

#include "frontend/readers/source_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rsl {
namespace {

using SheetRows = llvm::ArrayRef<SheetRow>;

/// The separator of a sheet of one column.
constexpr char NoSeparator = '\0';
constexpr size_t RowsSampled = 200;

/// A table that was copied out of Markdown has one at each end.
bool isFence(const SheetRow& row) { return row.usedWidth() == 1 && row.cells.front().starts_with("```"); }

class RowSplitter {
public:
  RowSplitter(SourceId source, llvm::StringRef text, size_t start, char separator)
      : whole_{source, 0, 0}, text_(text), at_(start), separator_(separator) {}

  /// Fences and rows with nothing in them are left out, and comments do not count towards `mostRows`.
  Sheet split(size_t mostRows) {
    bool followsGap = false;
    while (at_ < text_.size() && mostRows > 0) {
      SheetRow next = row();
      next.followsGap = std::exchange(followsGap, next.usedWidth() == 0 || isFence(next));
      if (followsGap)
        continue;
      mostRows -= next.isComment ? 0 : 1;
      sheet_.rows.push_back(std::move(next));
    }
    return std::move(sheet_);
  }

private:
  SheetRow row() {
    const size_t start = at_;
    SheetRow row;
    row.isComment = text_.substr(at_).ltrim(' ').starts_with('#');
    if (row.isComment)
      at_ = text_.find('#', at_) + 1;
    for (bool hasMore = true; hasMore;) {
      row.cells.push_back(row.isComment ? trimSpaces(untilSeparator()).str() : cell());
      hasMore = at_ < text_.size() && text_[at_] == separator_;
      at_ = std::min(at_ + 1, text_.size());
    }
    row.range = whole_.slice(start, text_.slice(start, at_).rtrim('\n').size());
    return row;
  }

  llvm::StringRef untilSeparator() {
    const size_t start = at_;
    while (at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n')
      ++at_;
    return text_.slice(start, at_);
  }

  std::string cell() {
    const size_t quote = text_.find_first_not_of(' ', at_);
    if (quote == llvm::StringRef::npos || text_[quote] != '"')
      return trimSpaces(untilSeparator()).str();
    std::string content;
    for (at_ = quote + 1; at_ < text_.size(); ++at_) {
      if (text_[at_] != '"') {
        content += text_[at_];
        continue;
      }
      ++at_;
      if (!text_.substr(at_).starts_with('"'))
        return trimSpaces(content + untilSeparator().str()).str();
      content += '"';
    }
    sheet_.unclosedQuote = whole_.slice(quote, 1);
    return content;
  }

  SourceRange whole_;
  llvm::StringRef text_;
  size_t at_;
  char separator_;
  Sheet sheet_;
};

/// The separator that cuts the most rows into the same number of cells.
char guessSeparator(SourceId source, llvm::StringRef text) {
  char best = NoSeparator;
  std::pair<size_t, size_t> bestScore;
  for (const char separator : {',', '\t', ';', '|'}) {
    std::map<size_t, size_t> rowsOfWidth;
    for (const SheetRow& row : RowSplitter(source, text, 0, separator).split(RowsSampled).rows)
      if (!row.isComment && row.cells.size() > 1)
        ++rowsOfWidth[row.cells.size()];
    for (const auto& [width, rows] : rowsOfWidth) {
      if (std::pair(rows, width) > bestScore) {
        best = separator;
        bestScore = {rows, width};
      }
    }
  }
  return best;
}

bool hasSeveralWords(llvm::StringRef cell) { return cell.contains(' '); }
/// A number or a path, which few columns are called.
bool looksLikeData(llvm::StringRef cell) {
  return (!cell.empty() && llvm::isDigit(cell.front())) || cell.find_first_of("./") != llvm::StringRef::npos;
}

/// Whether the first row has a plain word above a column in which every cell has a digit or is a path.
bool standsOut(SheetRows rows) {
  auto isCoded = [](llvm::StringRef cell) {
    return looksLikeData(cell) || llvm::any_of(cell, llvm::isDigit);
  };
  const auto& names = rows.front().cells;
  return rows.size() > 1 && llvm::none_of(names, looksLikeData) &&
         llvm::any_of(llvm::seq(names.size()), [&](size_t column) {
           return !names[column].empty() && !isCoded(names[column]) &&
                  llvm::all_of(rows.drop_front().take_front(RowsSampled), [&](const SheetRow& row) {
                    return column < row.cells.size() && isCoded(row.cells[column]);
                  });
         });
}

/// How many rows stand above the header. A row that fills little of the table's width may be a title or a
/// header that names few columns, so it takes a further sign to drop it.
size_t countTitles(SheetRows rows, char separator) {
  size_t width = 0;
  for (const SheetRow& row : rows)
    width = std::max(width, row.usedWidth());
  const SheetRows table = rows.drop_while([&](const SheetRow& row) {
    const bool isOnePhrase = row.cells.size() - llvm::count(row.cells, "") == 1 && width > 2 &&
                             llvm::any_of(row.cells, hasSeveralWords);
    return 2 * row.usedWidth() <= width || isOnePhrase || (row.cells.size() < width && row.cells.size() <= 2);
  });
  const SheetRows titles = rows.drop_back(table.size());
  if (titles.empty() || table.empty())
    return 0;
  const SheetRow& header = table.front();
  const size_t alike =
      llvm::count_if(table, [&](const SheetRow& row) { return row.cells.size() >= header.usedWidth(); });
  if (2 * alike <= table.size())
    return 0;
  const bool isProse = llvm::any_of(titles.front().cells, hasSeveralWords) && separator != '|' &&
                       !looksLikeData(header.cells.front());
  const bool isApart = header.followsGap && !looksLikeData(header.cells.front());
  return isProse || isApart || standsOut(table) ? titles.size() : 0;
}

/// Whether the first row names groups of columns, with the merged cells empty, above the real header.
bool startsWithGroups(SheetRows rows) {
  if (rows.size() < 3)
    return false;
  const auto& groups = rows[0].cells;
  const auto empty = static_cast<size_t>(llvm::count(groups, ""));
  return empty > 1 && groups.size() - empty > 1 && !llvm::is_contained(rows[1].cells, "") &&
         standsOut(rows.drop_front());
}

/// Many tools start the header with `#`. It differs from a comment in having a word for each column.
bool isMarkedHeader(const SheetRow& comment, const SheetRow& next, llvm::StringRef text) {
  if (next.followsGap || comment.usedWidth() != next.cells.size() ||
      llvm::any_of(comment.cells, hasSeveralWords) || llvm::any_of(comment.cells, looksLikeData))
    return false;
  const bool touchesMark = !text.substr(comment.range.begin).ltrim(' ').starts_with("# ");
  return llvm::any_of(next.cells, looksLikeData) || (touchesMark && comment.cells.size() > 1);
}

/// Drops the comments, but for one that is the header. Returns whether there was such a one.
bool dropComments(std::vector<SheetRow>& rows, llvm::StringRef text) {
  const auto first = llvm::find_if_not(rows, std::mem_fn(&SheetRow::isComment));
  const auto above = first == rows.begin() || first == rows.end() ? rows.end() : first - 1;
  std::vector<SheetRow> sample;
  for (const SheetRow& row : llvm::ArrayRef(rows).drop_front(first - rows.begin()).take_front(RowsSampled))
    if (!row.isComment)
      sample.push_back(row);
  const bool isHeader = above != rows.end() && isMarkedHeader(*above, *first, text) && !standsOut(sample);
  if (isHeader)
    above->isComment = false;
  llvm::erase_if(rows, std::mem_fn(&SheetRow::isComment));
  return isHeader;
}

Sheet sheetWith(SourceId source, llvm::StringRef text, size_t start, char separator) {
  Sheet sheet = RowSplitter(source, text, start, separator).split(text.size());
  if (dropComments(sheet.rows, text))
    return sheet;
  size_t above = countTitles(sheet.rows, separator);
  above += startsWithGroups(SheetRows(sheet.rows).drop_front(above)) ? 1 : 0;
  sheet.rows.erase(sheet.rows.begin(), sheet.rows.begin() + above);
  return sheet;
}

} // namespace

size_t SheetRow::usedWidth() const {
  return llvm::find_if(llvm::reverse(cells), [](const std::string& cell) { return !cell.empty(); }).base() -
         cells.begin();
}

Sheet findSheet(SourceId source, llvm::StringRef text) {
  // Excel may name the separator on a first line of its own.
  if (text.starts_with_insensitive("sep=") && text.substr(5).starts_with('\n'))
    return sheetWith(source, text, 6, text[4]);
  const char separator = guessSeparator(source, text);
  Sheet sheet = sheetWith(source, text, 0, separator);
  // Under a header of one cell, what looked like a separator is a part of the values.
  if (separator != NoSeparator && !sheet.rows.empty() && sheet.rows.front().cells.size() == 1)
    return sheetWith(source, text, sheet.rows.front().range.begin, NoSeparator);
  return sheet;
}

} // namespace rsl
