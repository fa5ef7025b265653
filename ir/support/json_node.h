// What the readers of JSON and of YAML fill, and a `JsonValue` views.
#pragma once

#include "ir/support/json_reader.h"

#include <simdjson.h>

namespace rsl {

using JsonType = simdjson::ondemand::json_type;

/// The values of a document lie in one array, each container before what it holds.
struct JsonValue::Node {
  JsonType type;
  uint32_t offset;
  uint32_t length;
  /// How far it is to the next value that is not inside this one.
  uint32_t extent;
  llvm::StringRef key;
  llvm::StringRef text;
  double number;
};

/// Ends a read.
struct JsonError {
  SourceRange range;
  std::string message;
  Code code = Code::BadFormat;
  std::string help = {};
};

/// Hands the root that a `Flattener` makes of a source to `read`. Returns false, after a diagnostic, if
/// either fails.
template <typename Flattener>
bool readFlattened(SourceId source, const SourceSet& sources, Diagnostics& diagnostics,
                   llvm::function_ref<void(const JsonValue&)> read) {
  try {
    Flattener flattener(source, sources.text(source));
    read(JsonValue(&flattener.flatten(), source));
    return true;
  } catch (const JsonError& error) {
    diagnostics.report(error.code, error.range, "{}", error.message).help(error.help);
    return false;
  }
}

} // namespace rsl
