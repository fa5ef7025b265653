#include "ir/support/json.h"

#include "ir/support/text.h"

#include <llvm/Support/JSON.h>

#include <cmath>

namespace rsl {

std::string jsonString(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  if (llvm::json::isUTF8(text))
    out << llvm::json::Value(text);
  else
    out << llvm::json::Value(llvm::json::fixUTF8(text));
  return result;
}

std::string jsonReal(std::optional<double> value) {
  if (!value || !std::isfinite(*value))
    return "null";
  std::string text = fmt::to_string(*value);
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return text;
}

} // namespace rsl
