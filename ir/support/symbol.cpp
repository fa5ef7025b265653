#include "ir/support/symbol.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include <mutex>

namespace rsl {

Symbol::Symbol(llvm::StringRef text) : entry_(intern(text)) {}

const Symbol::Entry* Symbol::intern(llvm::StringRef text) {
  static std::mutex mutex;
  static llvm::StringMap<Entry, llvm::BumpPtrAllocator> table;
  const std::lock_guard lock(mutex);

  auto entryFor = [](llvm::StringRef spelling) {
    auto& slot = *table.try_emplace(spelling).first;
    slot.second.text = slot.first();
    return &slot.second;
  };
  Entry* entry = entryFor(text);
  if (!entry->folded) {
    Entry* folded = entryFor(text.lower());
    if (!folded->folded)
      folded->folded = folded;
    entry->folded = folded;
  }
  return entry;
}

} // namespace rsl
