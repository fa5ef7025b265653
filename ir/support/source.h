// The files that a compilation has read, and places in them.
#pragma once

#include "ir/support/id.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>

namespace rsl {

using SourceId = Id<struct SourceTag>;

/// The bytes [begin, end) of a source. Without a source it stands for "nowhere in particular".
struct SourceRange {
  SourceId source;
  uint32_t begin = 0;
  uint32_t end = 0;

  explicit operator bool() const { return static_cast<bool>(source); }
  auto operator<=>(const SourceRange&) const = default;

  SourceRange through(SourceRange last) const { return {source, begin, last.end}; }
  SourceRange slice(size_t offset, size_t length) const {
    return {source, static_cast<uint32_t>(begin + offset), static_cast<uint32_t>(begin + offset + length)};
  }
};

/// A place as people count: lines and characters, from 1.
struct SourcePosition {
  uint32_t line = 0;
  uint32_t column = 0;
  llvm::StringRef lineText;
  uint32_t offsetInLine = 0;
};

class SourceSet {
public:
  /// `text` is UTF-8 and shorter than 4 GiB. `name` is what diagnostics print.
  SourceId add(std::string name, std::unique_ptr<llvm::MemoryBuffer> text);
  SourceId add(std::string name, llvm::StringRef text);

  llvm::StringRef name(SourceId id) const { return sources_[id].name; }
  llvm::StringRef text(SourceId id) const { return sources_[id].text->getBuffer(); }
  llvm::StringRef text(SourceRange range) const { return text(range.source).slice(range.begin, range.end); }
  SourceRange whole(SourceId id) const { return {id, 0, static_cast<uint32_t>(text(id).size())}; }
  SourcePosition position(SourceRange range) const;
  auto ids() const { return sources_.ids(); }

private:
  struct Source {
    std::string name;
    std::unique_ptr<llvm::MemoryBuffer> text;
    /// Filled when a position is first asked for.
    mutable std::vector<uint32_t> lineStarts;
  };
  IdVector<SourceId, Source> sources_;
};

/// The number of characters in UTF-8 text.
size_t countCharacters(llvm::StringRef text);

} // namespace rsl
