#include "ir/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace rsl {
namespace {

/// Edit distance in which a swap of neighbours is one edit, and letter case is free.
size_t typingDistance(llvm::StringRef a, llvm::StringRef b) {
  std::vector<size_t> beforeLast(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  auto same = [&](size_t i, size_t j) { return llvm::toLower(a[i - 1]) == llvm::toLower(b[j - 1]); };
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        row[j] = std::min(row[j], beforeLast[j - 2] + 1);
    }
    std::swap(beforeLast, last);
    std::swap(last, row);
  }
  return last[b.size()];
}

} // namespace

void printFormatted(llvm::raw_ostream& out, fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer buffer;
  fmt::vformat_to(fmt::appender(buffer), format, args);
  out.write(buffer.data(), buffer.size());
}

std::string shortestText(double value) {
  if (std::abs(value) < 9e18 && value == std::trunc(value))
    return fmt::to_string(static_cast<int64_t>(value));
  return fmt::to_string(value);
}

std::string counted(size_t count, llvm::StringRef noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(llvm::ArrayRef<std::string> items, llvm::StringRef conjunction, size_t most) {
  if (items.size() <= 1)
    return items.empty() ? "" : items.front();
  if (items.size() > most)
    return fmt::format("{} {} {} more", llvm::join(items.take_front(most), ", "), conjunction,
                       items.size() - most);
  return fmt::format("{} {} {}", llvm::join(items.drop_back(), ", "), conjunction, items.back());
}

std::string printable(llvm::StringRef text) {
  std::string result;
  for (const char c : text) {
    if (c == '\n')
      result += "\\n";
    else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f')
      result += fmt::format("\\x{:02x}", c);
    else
      result += c;
  }
  return result;
}

bool isIdentifier(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) &&
         llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

// A third of the name may be wrong, up to three edits.
NearMiss::NearMiss(llvm::StringRef typed)
    : typed_(typed), bestDistance_(std::min<size_t>(typed.size() / 3, 3) + 1) {}

void NearMiss::offer(llvm::StringRef candidate) {
  constexpr size_t LongestCompared = 200;
  const size_t longer = std::max(candidate.size(), typed_.size());
  const size_t shorter = std::min(candidate.size(), typed_.size());
  if (candidate == typed_ || longer - shorter > bestDistance_ || longer > LongestCompared)
    return;
  // Ties go by spelling, so that the order of the offers does not matter.
  const size_t distance = typingDistance(typed_, candidate);
  if (distance < bestDistance_ || (distance == bestDistance_ && !best_.empty() && candidate < best_)) {
    best_ = candidate;
    bestDistance_ = distance;
  }
}

} // namespace rsl
