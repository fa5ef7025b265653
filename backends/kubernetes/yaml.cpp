#include "backends/kubernetes/yaml.h"

#include "ir/support/json.h"
#include "ir/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/xxhash.h>

namespace rsl {
namespace {

constexpr size_t LongestLabel = 63;

} // namespace

// JSON lets through some characters that YAML refuses, or takes for line breaks.
std::string yamlString(llvm::StringRef text) {
  std::wstring characters;
  llvm::ConvertUTF8toWide(jsonString(text), characters);
  std::wstring escaped;
  for (const wchar_t c : characters) {
    if ((c >= 0x7F && c <= 0x9F) || llvm::is_contained({0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF}, c))
      llvm::append_range(escaped, fmt::format("\\u{:04x}", static_cast<uint32_t>(c)));
    else
      escaped += c;
  }
  std::string result;
  llvm::convertWideToUTF8(escaped, result);
  return result;
}

std::optional<std::string> yamlFlow(Value value, Evaluator& evaluator) {
  if (value.isString())
    return yamlString(value.asString());
  if (value.isBoolean())
    return fmt::to_string(value.asBoolean());
  if (value.isNumber())
    return shortestText(value.asReal());
  if (!value.isList() && !value.isAd())
    return std::nullopt;
  std::vector<std::string> parts;
  for (const auto [index, item] :
       llvm::enumerate(value.isAd() ? value.asAd().values() : evaluator.elements(value))) {
    const std::optional<std::string> part =
        yamlFlow(value.isAd() ? evaluator.force(value.asAd(), item) : item, evaluator);
    if (!part)
      return std::nullopt;
    parts.push_back(value.isAd() ? yamlString(value.asAd().names()[index].text()) + ": " + *part : *part);
  }
  return value.isAd() ? '{' + llvm::join(parts, ", ") + '}' : '[' + llvm::join(parts, ", ") + ']';
}

std::string withoutExpansion(llvm::StringRef text) {
  return llvm::join(llvm::to_vector(llvm::split(text, '$')), "$$");
}

std::string dnsLabel(llvm::StringRef text, bool isAmbiguous) {
  std::string dashed;
  for (const char c : text)
    if (llvm::isAlnum(c) || !dashed.ends_with('-'))
      dashed += llvm::isAlnum(c) ? llvm::toLower(c) : '-';
  std::string label = llvm::StringRef(dashed).trim('-').str();
  if (label.empty() || llvm::isDigit(label.front()))
    label.insert(0, "x");
  if (!isAmbiguous && label.size() <= LongestLabel)
    return label;
  return fmt::format("{}-{:08x}", llvm::StringRef(label).take_front(LongestLabel - 9).rtrim('-'),
                     static_cast<uint32_t>(llvm::xxh3_64bits(text)));
}

bool isLabelValue(llvm::StringRef text) {
  return !text.empty() && text.size() <= LongestLabel && llvm::isAlnum(text.front()) &&
         llvm::isAlnum(text.back()) &&
         llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_' || c == '.'; });
}

} // namespace rsl
