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

} // namespace rsl
