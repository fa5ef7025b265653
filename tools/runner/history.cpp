#include "tools/runner/history.h"

#include "ir/support/units.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rsl {

std::optional<llvm::StringMap<Measured>> readHistory(llvm::StringRef text) {
  if (!text.consume_front("rsl-history 1\n"))
    return std::nullopt;
  llvm::StringMap<Measured> history;
  llvm::SmallVector<double> figures;
  for (const llvm::StringRef line : llvm::split(text.take_front(text.rfind('\n') + 1), '\n')) {
    const auto [name, rest] = line.split('\t');
    figures.clear();
    const bool isSound = llvm::all_of(llvm::split(rest, ' '), [&](llvm::StringRef word) {
      return llvm::to_float(word, figures.emplace_back()) && std::isfinite(figures.back()) &&
             figures.back() >= 0;
    });
    if (!isSound || figures.size() < 3)
      continue;
    const auto [entry, isFirst] = history.try_emplace(name);
    Measured& measured = entry->second;
    const double work = figures[0] / 1e6 * figures[1];
    measured.work = isFirst ? work : (measured.work + work) / 2;
    measured.memory = std::max(measured.memory, figures[2] * KiB);
    measured.sizes.assign(figures.begin() + 3, figures.end());
  }
  return history;
}

} // namespace rsl
