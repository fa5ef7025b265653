// Small helpers for text that people read. Including this lets fmt print StringRefs and Symbols.
#pragma once

#include "ir/support/symbol.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

template <>
struct fmt::formatter<llvm::StringRef> : formatter<string_view> {
  auto format(llvm::StringRef text, format_context& context) const {
    return formatter<string_view>::format({text.data(), text.size()}, context);
  }
};

template <>
struct fmt::formatter<rsl::Symbol> : formatter<llvm::StringRef> {
  auto format(rsl::Symbol symbol, format_context& context) const {
    return formatter<llvm::StringRef>::format(symbol.text(), context);
  }
};

namespace rsl {

void printFormatted(llvm::raw_ostream& out, fmt::string_view format, fmt::format_args args);

template <typename... Args>
void print(llvm::raw_ostream& out, fmt::format_string<Args...> format, Args&&... args) {
  printFormatted(out, format, fmt::make_format_args(args...));
}

/// The shortest text that reads back as `value`; a whole number has no point and no exponent.
std::string shortestText(double value);

/// "1 task", "2 tasks".
std::string counted(size_t count, llvm::StringRef noun);

/// "a, b and c"; beyond `most` items, "a, b and 5 more".
std::string listed(llvm::ArrayRef<std::string> items, llvm::StringRef conjunction = "and", size_t most = 12);

/// `text` with control characters spelt out, so that it stays on one line and cannot drive a terminal.
std::string printable(llvm::StringRef text);

/// Whether `text` has the form of a bare name: letters, digits and '_', and no digit first.
bool isIdentifier(llvm::StringRef text);

/// Finds, among the names offered to it, the one that a mistyped name was most likely meant to be.
class NearMiss {
public:
  explicit NearMiss(llvm::StringRef typed);

  void offer(llvm::StringRef candidate);
  /// Empty if nothing was near enough.
  const std::string& best() const { return best_; }
  const std::string& typed() const { return typed_; }

private:
  std::string typed_;
  std::string best_;
  size_t bestDistance_;
};

} // namespace rsl
