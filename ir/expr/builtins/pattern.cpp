#include "ir/expr/builtins/pattern.h"

#include "ir/support/limits.h"

#include <llvm/ADT/StringMap.h>

#include <optional>

namespace rsl {
namespace {

constexpr size_t MostCachedPatterns = 1024;
/// Compiling to machine code costs about as much as this many searches.
constexpr uint64_t SearchesBeforeJit = 64;

PCRE2_SPTR unitsOf(llvm::StringRef text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

uint32_t flagsFor(llvm::StringRef options) {
  uint32_t flags = 0;
  for (const char option : options) {
    switch (option) {
    case 'i': flags |= PCRE2_CASELESS; break;
    case 'm': flags |= PCRE2_MULTILINE; break;
    case 's': flags |= PCRE2_DOTALL; break;
    case 'x': flags |= PCRE2_EXTENDED; break;
    default: break;
    }
  }
  return flags;
}

pcre2_match_context* limitedContext() {
  static const auto context = [] {
    std::shared_ptr<pcre2_match_context> made(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    pcre2_set_match_limit(made.get(), Limits::RegexpSteps);
    pcre2_set_heap_limit(made.get(), Limits::RegexpBytes >> 10);
    return made;
  }();
  return context.get();
}

struct PatternCache {
  struct Entry {
    uint32_t flags = ~0U;
    std::optional<Pattern> pattern;
  };
  llvm::StringMap<Entry> entries;
  /// Matchmaking tries one pattern on many strings in a row.
  llvm::StringMapEntry<Entry>* last = nullptr;
};

} // namespace

Pattern* Pattern::compiled(llvm::StringRef source, llvm::StringRef options) {
  static thread_local PatternCache cache;
  if (!cache.last || cache.last->getKey() != source) {
    if (cache.entries.size() >= MostCachedPatterns)
      cache.entries.clear();
    cache.last = &*cache.entries.try_emplace(source).first;
  }
  PatternCache::Entry& entry = cache.last->second;
  if (const uint32_t flags = flagsFor(options); std::exchange(entry.flags, flags) != flags) {
    int status = 0;
    PCRE2_SIZE offset = 0;
    entry.pattern.reset();
    if (pcre2_code* code = pcre2_compile(unitsOf(source), source.size(), flags, &status, &offset, nullptr))
      entry.pattern.emplace(code);
  }
  return entry.pattern ? &*entry.pattern : nullptr;
}

Pattern::Pattern(pcre2_code* code)
    : code_(code, pcre2_code_free),
      groups_(pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free) {}

int Pattern::search(llvm::StringRef subject, size_t offset, uint32_t flags) {
  if (++searches_ == SearchesBeforeJit)
    isMachineCode_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
  if (isMachineCode_ && flags == 0 && offset == 0) {
    const int status =
        pcre2_jit_match(code_.get(), unitsOf(subject), subject.size(), 0, 0, groups_.get(), limitedContext());
    if (status >= PCRE2_ERROR_NOMATCH)
      return status;
  }
  return pcre2_match(code_.get(), unitsOf(subject), subject.size(), offset, flags | PCRE2_NO_JIT,
                     groups_.get(), limitedContext());
}

llvm::StringRef Pattern::group(llvm::StringRef subject, size_t number) const {
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(groups_.get()) + (2 * number);
  return subject.slice(bounds[0], bounds[1]);
}

} // namespace rsl
