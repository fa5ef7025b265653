#include "tests/support/diagnostics_page.h"

#include "ir/support/diagnostics.h"

#include <boost/test/unit_test.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace rsl::test {
namespace {

/// Each diagnostic that the file tests print, with its source lines, notes and help, by its code.
llvm::StringMap<std::vector<std::string>> printedDiagnostics(llvm::StringRef transcripts) {
  llvm::StringMap<std::vector<std::string>> found;
  std::string* current = nullptr;
  bool isExplanation = false;
  for (llvm::StringRef line : llvm::split(transcripts, '\n')) {
    if (line.starts_with("//$ "))
      isExplanation = line.contains("--explain");
    const bool isOutput = line.consume_front("//> ") && !isExplanation;
    if (isOutput && line.ends_with(']') && (line.contains(": error: ") || line.contains(": warning: ")))
      current = &found[line.rsplit('[').second.drop_back()].emplace_back();
    else if (!isOutput || !(line.starts_with(' ') || line.contains(": note: ")))
      current = nullptr;
    if (current)
      *current += line.str() + '\n';
  }
  return found;
}

/// The best example shows its source and a way out, and is short.
auto drawbacksOf(llvm::StringRef example) {
  return std::tuple(!example.contains(" | "), example.starts_with('<'),
                    !example.contains("= help: ") && !example.contains("did you mean"), example.size());
}

} // namespace

std::string diagnosticsPage(llvm::StringRef transcripts, llvm::StringRef oldPage) {
  auto printed = printedDiagnostics(transcripts);
  std::string page = oldPage.split("\n## ").first.str();
  for (const CodeInfo& info : allCodes()) {
    const std::vector<std::string>& examples = printed[info.code];
    BOOST_TEST(!examples.empty(), "no file test shows " << info.code.str());
    if (examples.empty())
      continue;
    auto block = [](const std::string& example) { return "```text\n" + example + "```\n"; };
    const std::string& example = std::ranges::min(examples, {}, [&](const std::string& each) {
      return std::pair(!oldPage.contains(block(each)), drawbacksOf(each));
    });
    page += fmt::format("\n## {}\n\n{}. {}\n\n{}", info.code,
                        info.severity == Severity::Error ? "Error" : "Warning", info.meaning, block(example));
  }
  return page;
}

} // namespace rsl::test
