#include "ir/support/diagnostic_printer.h"

#include "ir/support/json.h"

#include <algorithm>

namespace rsl {
namespace {

using Colour = llvm::raw_ostream::Colors;

/// Moves `offset` back to the start of the character that it is in.
size_t characterStart(llvm::StringRef text, size_t offset) {
  while (offset > 0 && offset < text.size() && (text[offset] & 0xC0) == 0x80)
    --offset;
  return offset;
}

/// Shows the line with the range underlined. Of a long line, as in one-line JSON, it shows a window.
void printExcerpt(llvm::raw_ostream& out, const SourcePosition& position, size_t length) {
  constexpr size_t Width = 140;
  const llvm::StringRef line = position.lineText;
  const size_t at = position.offsetInLine;
  const size_t first = at < Width ? 0 : characterStart(line, at - (Width / 2));
  const size_t last = characterStart(line, std::min(line.size(), first + Width + 20));

  std::string shown = line.slice(first, last).str();
  std::ranges::replace_if(shown, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  const size_t indent = countCharacters(line.slice(first, at)) + (first > 0 ? 3 : 0);
  const size_t marked = std::max<size_t>(1, countCharacters(line.slice(at, std::min(last, at + length))));

  print(out, "{:5} | {}{}{}\n      | ", position.line, first > 0 ? "..." : "", shown,
        last < line.size() ? "..." : "");
  out.indent(indent).changeColor(Colour::GREEN, true) << '^' << std::string(marked - 1, '~');
  out.resetColor() << '\n';
}

void printMessage(llvm::raw_ostream& out, const SourceSet& sources, SourceRange range, llvm::StringRef label,
                  Colour colour, llvm::StringRef message) {
  const SourcePosition position = range ? sources.position(range) : SourcePosition();
  out.changeColor(Colour::SAVEDCOLOR, true);
  if (range)
    print(out, "{}:{}:{}: ", printable(sources.name(range.source)), position.line, position.column);
  else
    out << "rslc: ";
  out.changeColor(colour, true) << label << ": ";
  out.resetColor() << printable(message) << '\n';
  if (range && !position.lineText.empty())
    printExcerpt(out, position, range.end - range.begin);
}

} // namespace

void printDiagnostics(llvm::raw_ostream& out, llvm::ArrayRef<Diagnostic> diagnostics,
                      const SourceSet& sources) {
  constexpr size_t MostShown = 100;
  for (const Diagnostic& diagnostic : diagnostics.take_front(MostShown)) {
    const CodeInfo& info = infoOf(diagnostic.code);
    printMessage(out, sources, diagnostic.range, nameOf(info.severity),
                 info.severity == Severity::Error ? Colour::RED : Colour::MAGENTA,
                 fmt::format("{} [{}]", diagnostic.message, info.code));
    for (const Diagnostic::Note& note : diagnostic.notes) {
      if (note.range)
        printMessage(out, sources, note.range, "note", Colour::CYAN, note.message);
      else
        print(out, "      = note: {}\n", printable(note.message));
    }
    if (!diagnostic.advice.empty())
      print(out, "      = help: {}\n", printable(diagnostic.advice));
  }
  if (diagnostics.size() > MostShown)
    print(out, "rslc: {} more not shown; `rslc lint --format json` lists them all\n",
          diagnostics.size() - MostShown);
}

void printDiagnosticsAsJson(llvm::raw_ostream& out, llvm::ArrayRef<Diagnostic> diagnostics,
                            const SourceSet& sources) {
  out << '[';
  llvm::StringRef separator = "\n";
  for (const Diagnostic& diagnostic : diagnostics) {
    const SourceRange range = diagnostic.range;
    const SourcePosition position = range ? sources.position(range) : SourcePosition();
    const CodeInfo& info = infoOf(diagnostic.code);
    print(out, R"({}  {{"file": {}, "line": {}, "column": {}, "severity": "{}", "code": "{}", "message": {})",
          std::exchange(separator, ",\n"), jsonString(range ? sources.name(range.source) : ""), position.line,
          position.column, nameOf(info.severity), info.code, jsonString(diagnostic.message));
    if (!diagnostic.advice.empty())
      print(out, R"(, "help": {})", jsonString(diagnostic.advice));
    out << '}';
  }
  out << (diagnostics.empty() ? "]\n" : "\n]\n");
}

} // namespace rsl
