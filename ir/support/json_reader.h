// JSON in which every value knows its place, so that a reader can point at the one that is wrong.
#pragma once

#include "ir/support/diagnostics.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace rsl {

/// A view of one value, or of one that is absent. Asking for the wrong type ends the read with a diagnostic.
class JsonValue {
public:
  struct Node;

  JsonValue(const Node* node, SourceId source) : node_(node), source_(source) {}

  /// False if it is absent or `null`.
  explicit operator bool() const;
  SourceRange range() const;
  bool isString() const;
  bool isArray() const;
  bool isObject() const;
  bool isBoolean() const;

  /// A member of an object; absent if there is none, or if this is absent itself.
  JsonValue operator[](llvm::StringRef key) const;
  JsonValue required(llvm::StringRef key) const;
  /// The names of an object's members; none if it is absent.
  std::vector<llvm::StringRef> keys() const;
  std::vector<std::pair<llvm::StringRef, JsonValue>> members() const;
  /// Of an array; none if it is absent.
  std::vector<JsonValue> elements() const;

  /// Valid until `readJson` returns.
  llvm::StringRef string() const;
  double number() const;
  std::optional<double> optionalNumber() const { return *this ? std::optional(number()) : std::nullopt; }
  uint32_t index() const;
  bool boolean() const;

  [[noreturn]] void fail(std::string message) const;

private:
  const Node* node_;
  SourceId source_;
};

/// Parses a source and hands its root to `read`. Returns false, after a diagnostic, if either fails.
bool readJson(SourceId source, const SourceSet& sources, Diagnostics& diagnostics,
              llvm::function_ref<void(const JsonValue&)> read);

/// Likewise for YAML. The root is an array of the source's documents.
bool readYaml(SourceId source, const SourceSet& sources, Diagnostics& diagnostics,
              llvm::function_ref<void(const JsonValue&)> read);

} // namespace rsl
