// The Language Server Protocol's messages and positions.
#pragma once

#include "ir/support/source.h"
#include "tools/lint/encodings.h"

#include <cstdio>
#include <mutex>

namespace rsl::lsp {

using Json = llvm::json::Value;
using JsonArray = llvm::json::Array;
using JsonObject = llvm::json::Object;

/// Ends a request with an error response.
struct RequestError {
  enum Number : int32_t {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    NotInitialized = -32002,
    RequestFailed = -32803,
  };

  Number number;
  std::string message;
};

/// JSON-RPC with `Content-Length` headers. Any thread may send.
class Connection {
public:
  Connection(std::FILE* in, llvm::raw_ostream& out) : in_(in), out_(out) {}

  /// The next message's body; nothing at the end of the input.
  std::optional<std::string> receive();
  void send(JsonObject message);
  void notify(llvm::StringRef method, JsonObject params);

private:
  std::FILE* in_;
  llvm::raw_ostream& out_;
  std::mutex mutex_;
};

/// The member at the end of a path of keys; null if there is none.
const Json& memberOf(const Json& value, std::initializer_list<llvm::StringRef> keys);
/// Throws if it is no string.
llvm::StringRef stringOf(const Json& value);

/// The protocol counts lines from 0, and UTF-16 code units in a line. Past an end is at that end.
size_t offsetOf(const Json& position, llvm::StringRef text);
Json rangeAsJson(SourceRange range, const SourceSet& sources);

} // namespace rsl::lsp
