#include "frontend/readers/csv.h"

#include <map>

namespace rsl {
namespace {

struct Row {
  SourceRange range;
  llvm::SmallVector<std::string, 0> cells;

  /// Spreadsheets pad short rows with empty cells.
  size_t usedWidth() const {
    return llvm::find_if(llvm::reverse(cells), [](const std::string& cell) { return !cell.empty(); }).base() -
           cells.begin();
  }
  size_t filled() const { return cells.size() - llvm::count(cells, ""); }
};

struct Table {
  std::vector<Row> rows;
  /// The opening quote of a cell that has no closing one.
  SourceRange unclosed;
};

llvm::StringRef trimmed(llvm::StringRef text) {
  static constexpr llvm::StringRef NoBreakSpace = "\xC2\xA0";
  do
    text = text.trim();
  while (text.consume_front(NoBreakSpace) || text.consume_back(NoBreakSpace));
  return text;
}

class RowSplitter {
public:
  RowSplitter(SourceId source, llvm::StringRef text, size_t start, char separator)
      : whole_{source, 0, 0}, text_(text), at_(start), separator_(separator) {}

  /// Rows with nothing in them are left out.
  Table split(size_t mostRows) {
    while (at_ < text_.size() && table_.rows.size() < mostRows) {
      const size_t start = at_;
      Row row;
      do
        row.cells.push_back(cell());
      while (at_ < text_.size() && text_[at_++] == separator_);
      row.range = whole_.slice(start, text_.slice(start, at_).rtrim('\n').size());
      if (row.filled() > 0)
        table_.rows.push_back(std::move(row));
    }
    return std::move(table_);
  }

private:
  llvm::StringRef untilSeparator() {
    const size_t start = at_;
    while (at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n')
      ++at_;
    return text_.slice(start, at_);
  }

  std::string cell() {
    const size_t quote = text_.find_first_not_of(' ', at_);
    if (quote == llvm::StringRef::npos || text_[quote] != '"')
      return trimmed(untilSeparator()).str();
    std::string content;
    for (at_ = quote + 1; at_ < text_.size(); ++at_) {
      if (text_[at_] == '"' && !text_.substr(++at_).starts_with('"'))
        return trimmed(content + untilSeparator().str()).str();
      content += text_[at_];
    }
    table_.unclosed = whole_.slice(quote, 1);
    return content;
  }

  SourceRange whole_;
  llvm::StringRef text_;
  size_t at_;
  char separator_;
  Table table_;
};

/// The number of cells that most rows have, the larger on a tie, and how many have it.
std::pair<size_t, size_t> usualWidth(llvm::ArrayRef<Row> rows) {
  std::map<size_t, size_t> counts;
  for (const Row& row : rows)
    ++counts[row.cells.size()];
  std::pair<size_t, size_t> usual{0, 0};
  for (const auto& [width, count] : counts)
    if (count >= usual.second || usual.first == 1)
      usual = {width, count};
  return usual;
}

/// The separator that gives the most rows the same number of cells.
char guessSeparator(SourceId source, llvm::StringRef text, size_t start) {
  constexpr size_t RowsSampled = 200;
  char best = ',';
  std::pair<size_t, size_t> bestScore;
  for (const char separator : {',', '\t', ';', '|'}) {
    const Table sample = RowSplitter(source, text, start, separator).split(RowsSampled);
    const auto [width, count] = usualWidth(sample.rows);
    const bool isCommon = count > 1 || sample.rows.size() == 1 || separator == ',';
    if (width > 1 && isCommon && std::pair(count, width) > bestScore) {
      best = separator;
      bestScore = {count, width};
    }
  }
  return best;
}

class SheetReader {
public:
  SheetReader(SourceId source, Compilation& compilation) : source_(source), compilation_(compilation) {}

  std::optional<std::vector<Value>> read() {
    const llvm::StringRef text = compilation_.sources.text(source_);
    // Excel may name the separator on a first line of its own.
    const bool namesSeparator = text.starts_with_insensitive("sep=") && text.substr(5).starts_with('\n');
    const size_t start = namesSeparator ? 6 : 0;
    Table table =
        RowSplitter(source_, text, start, namesSeparator ? text[4] : guessSeparator(source_, text, start))
            .split(text.size());
    if (table.unclosed) {
      fail(table.unclosed, "this quote is never closed").help(R"(in a quoted cell, write "" for a quote)");
      return std::nullopt;
    }
    const llvm::ArrayRef<Row> rows = fromHeader(table.rows);
    std::vector<Value> records;
    if (rows.empty())
      return records;
    if (!readHeader(rows.front()))
      return std::nullopt;
    AdBuilder builder(compilation_.arena);
    for (const Row& row : rows.drop_front()) {
      if (isComment(row) || row.cells == rows.front().cells)
        continue;
      if (!fits(row, rows.front()))
        return std::nullopt;
      for (const auto& [column, name] : columns_)
        builder.set(name, Value::string(compilation_.arena.save(row.cells[column])));
      records.push_back(Value::ad(builder.finish()));
    }
    return records;
  }

private:
  Diagnostic& fail(SourceRange range, const std::string& message) {
    return compilation_.diagnostics.report(Code::BadFormat, range, "{}", message);
  }

  bool isComment(const Row& row) const {
    return row.cells.front().starts_with('#') && (row.cells.size() != width_ || row.filled() == 1);
  }

  /// Drops titles and comments above the header, which are narrower than the table.
  llvm::ArrayRef<Row> fromHeader(llvm::ArrayRef<Row> rows) {
    width_ = usualWidth(rows).first;
    size_t mostFilled = 0;
    for (const Row& row : rows)
      mostFilled = std::max(mostFilled, row.filled());
    auto isTitle = [&](const Row& row) {
      return isComment(row) || (mostFilled > 1 && row.filled() == 1) || 2 * row.filled() <= mostFilled;
    };
    // In a sheet of one column, a stray separator in a row must not make the header pass for a title.
    const llvm::ArrayRef<Row> rest = rows.drop_while(isTitle);
    return rest.size() > 1 || rest.size() == rows.size() || isComment(rows.front()) ? rest : rows;
  }

  bool readHeader(const Row& header) {
    for (const auto [column, cell] : llvm::enumerate(header.cells)) {
      const llvm::StringRef text = column == 0 ? llvm::StringRef(cell).ltrim("# ") : llvm::StringRef(cell);
      if (text.empty())
        continue;
      const Symbol name(text);
      if (llvm::any_of(columns_, [&](const auto& other) { return other.second.sameIgnoringCase(name); })) {
        fail(header.range, fmt::format("two columns are called '{}'", name))
            .help("rename one; case does not tell them apart");
        return false;
      }
      columns_.emplace_back(column, name);
    }
    return true;
  }

  bool fits(const Row& row, const Row& header) {
    if (row.cells.size() >= header.usedWidth() && row.usedWidth() <= header.cells.size())
      return true;
    fail(row.range, fmt::format("this row has {}, but the header has {}", counted(row.cells.size(), "cell"),
                                header.usedWidth()))
        .note(header.range, "this is the header")
        .help(row.cells.size() > header.usedWidth() ? "put quotes around a cell that holds the separator"
                                                    : "add the missing cells, or start the line with '#'");
    return false;
  }

  SourceId source_;
  Compilation& compilation_;
  size_t width_ = 0;
  std::vector<std::pair<size_t, Symbol>> columns_;
};

} // namespace

std::optional<std::vector<Value>> readCsv(SourceId source, Compilation& compilation) {
  return SheetReader(source, compilation).read();
}

} // namespace rsl
