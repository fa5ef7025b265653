// Files that people offer in the place of one that rslc reads. Each gets its way out, not a syntax error.
#include "frontend/readers/xml.h"
#include "ir/support/json_reader.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

struct SummaryTable {
  llvm::StringRef command;
  /// The first word of its heading, and another.
  llvm::StringRef firstColumn;
  llvm::StringRef otherColumn;
  llvm::StringRef remedy;
};

const SummaryTable* summaryTableIn(llvm::StringRef text) {
  static constexpr SummaryTable Tables[] = {
      {"condor_status", "Name", "OpSys", "save the output of 'condor_status -long' instead"},
      {"condor_status", "Machine", "Platform", "save the output of 'condor_status -long' instead"},
      {"condor_q", "--",
       "Schedd:", "give the output of 'condor_q -long' to 'rslc match' or 'rslc why' with --jobs"},
      {"sinfo", "PARTITION", "AVAIL", "save the output of 'scontrol show nodes' instead"},
      {"sinfo", "NODELIST", "NODES", "save the output of 'scontrol show nodes' instead"}};
  constexpr size_t LongestHeading = 400;
  const llvm::StringRef heading = text.ltrim().take_front(LongestHeading).split('\n').first;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(heading, words);
  for (const SummaryTable& table : Tables)
    if (llvm::is_contained(words, table.otherColumn) && words.front() == table.firstColumn &&
        !heading.contains('='))
      return &table;
  return nullptr;
}

Imported refuseFile(Reading& reading) {
  const llvm::StringRef text = reading.text().ltrim();
  if (const SummaryTable* table = summaryTableIn(text))
    throw FormatError{
        reading.rangeOf(text.split('\n').first),
        fmt::format("this is the summary table of {}, which says too little to plan with", table->command),
        table->remedy.str()};
  if (text.starts_with('[')) {
    readJson(reading.source(), reading.compilation().sources, reading.compilation().diagnostics,
             [](const JsonValue& root) { root.fail("rslc reads no JSON that is an array of arrays"); });
    return {};
  }
  const XmlFile xml(reading);
  throw FormatError{xml.rangeOf(xml.root()),
                    fmt::format("rslc reads no XML that starts with <{}>", xml.root().name()),
                    "it reads <adag>, <classads>, <graphml> and <platform>"};
}

} // namespace

const Format UnreadableFormat{"",
                              [](llvm::StringRef text) {
                                return text.ltrim().starts_with('<') || text.ltrim().starts_with('[') ||
                                       summaryTableIn(text) != nullptr;
                              },
                              readWith<refuseFile>};

} // namespace rsl
