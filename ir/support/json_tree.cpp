#include "ir/support/json_tree.h"

#include "ir/support/limits.h"

namespace rsl {

llvm::Expected<llvm::json::Value> parseJsonTree(llvm::StringRef text) {
  int64_t depth = 0;
  bool isInString = false;
  for (size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"')
      isInString = !isInString;
    else if (!isInString && (text[at] == ']' || text[at] == '}'))
      --depth;
    else if (!isInString && (text[at] == '[' || text[at] == '{') && ++depth > Limits::Nesting)
      return llvm::createStringError("this JSON is nested more than %u deep", Limits::Nesting);
  }
  return llvm::json::parse(text);
}

} // namespace rsl
