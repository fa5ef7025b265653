#include "frontend/readers/csv.h"

#include "frontend/readers/sheet_notes.h"
#include "frontend/readers/source_text.h"

namespace rsl {
namespace {

class SheetReader {
public:
  SheetReader(SourceId source, Compilation& compilation) : source_(source), compilation_(compilation) {}

  std::optional<std::vector<Value>> read(const Sheet& sheet) {
    if (sheet.unclosedQuote) {
      fail(sheet.unclosedQuote, "this quote is never closed")
          .help(R"(in a quoted cell, write "" for a quote)");
      return std::nullopt;
    }
    std::vector<Value> records;
    if (sheet.rows.empty()) {
      compilation_.diagnostics.report(Code::NotCarried, {source_, 0, 0},
                                      "this sheet has no header and no rows");
      return records;
    }
    const SheetRow& header = sheet.rows.front();
    if (!readHeader(header))
      return std::nullopt;
    AdBuilder builder(compilation_.arena);
    for (const SheetRow& row : withoutNotes(llvm::ArrayRef(sheet.rows).drop_front())) {
      // Sheets that were joined with cat repeat their header.
      if (row.cells == header.cells)
        continue;
      if (!fits(row, header))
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

  llvm::ArrayRef<SheetRow> withoutNotes(llvm::ArrayRef<SheetRow> rows) {
    auto leaveOut = [&](const SheetRow& row, llvm::StringRef role, llvm::StringRef direction) {
      compilation_.diagnostics
          .report(Code::NotCarried, row.range, "this row seems to {}, so it is left out", role)
          .help(fmt::format("start it with '#'; or, if it is data, move it {}", direction));
    };
    if (startsWithUnits(rows)) {
      leaveOut(rows.front(), "give units", "down");
      rows = rows.drop_front();
    }
    if (endsWithTotal(rows)) {
      leaveOut(rows.back(), "be a total", "up");
      rows = rows.drop_back();
    }
    return rows;
  }

  bool readHeader(const SheetRow& header) {
    llvm::DenseSet<Symbol> taken;
    for (const auto [column, cell] : llvm::enumerate(header.cells)) {
      if (cell.empty())
        continue;
      const Symbol name(cell);
      if (!taken.insert(name.folded()).second) {
        fail(header.range, fmt::format("two columns are called '{}'", name))
            .help("rename one; case does not tell them apart");
        return false;
      }
      columns_.emplace_back(column, name);
    }
    return true;
  }

  bool fits(const SheetRow& row, const SheetRow& header) {
    if (row.cells.size() >= header.usedWidth() && row.usedWidth() <= header.cells.size())
      return true;
    fail(row.range, fmt::format("this row has {}, but the header has {}", counted(row.cells.size(), "cell"),
                                header.usedWidth()))
        .note(header.range, "this is the header")
        .help(adviceOnWidth(row, header));
    return false;
  }

  const char* adviceOnWidth(const SheetRow& row, const SheetRow& header) const {
    if (row.cells.size() > header.usedWidth())
      return "put quotes around a cell that holds the separator";
    const bool lacksNewline = row.range.end == compilation_.sources.whole(source_).end;
    return lacksNewline ? CutShortHelp : "add the missing cells, or start the line with '#'";
  }

  SourceId source_;
  Compilation& compilation_;
  std::vector<std::pair<size_t, Symbol>> columns_;
};

} // namespace

std::optional<std::vector<Value>> readCsv(SourceId source, Compilation& compilation) {
  return SheetReader(source, compilation).read(findSheet(source, compilation.sources.text(source)));
}

} // namespace rsl
