#include "ir/support/source.h"

#include <algorithm>

namespace rsl {

SourceId SourceSet::add(std::string name, std::unique_ptr<llvm::MemoryBuffer> text) {
  return sources_.add({std::move(name), std::move(text), {}});
}

SourceId SourceSet::add(std::string name, llvm::StringRef text) {
  return add(std::move(name), llvm::MemoryBuffer::getMemBufferCopy(text));
}

SourcePosition SourceSet::position(SourceRange range) const {
  const llvm::StringRef content = text(range.source);
  std::vector<uint32_t>& starts = sources_[range.source].lineStarts;
  if (starts.empty()) {
    starts.push_back(0);
    for (size_t at = content.find('\n'); at != llvm::StringRef::npos; at = content.find('\n', at + 1))
      starts.push_back(at + 1);
  }
  const uint32_t offset = std::min<size_t>(range.begin, content.size());
  const auto next = std::ranges::upper_bound(starts, offset);
  const uint32_t start = *(next - 1);
  return {.line = static_cast<uint32_t>(next - starts.begin()),
          .column = static_cast<uint32_t>(countCharacters(content.slice(start, offset)) + 1),
          .lineText = content.slice(start, content.find('\n', start)),
          .offsetInLine = offset - start};
}

size_t countCharacters(llvm::StringRef text) {
  return llvm::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

} // namespace rsl
