#include "tools/lsp/protocol.h"

#include <array>

namespace rsl::lsp {
namespace {

/// The UTF-16 code units of the character that starts with this byte; none for a byte inside one.
size_t unitsOf(char byte) {
  const auto bits = static_cast<unsigned char>(byte);
  return static_cast<size_t>((bits & 0xC0) != 0x80) + static_cast<size_t>(bits >= 0xF0);
}

Json positionAsJson(SourceId source, uint32_t offset, const SourceSet& sources) {
  const SourcePosition position = sources.position({source, offset, offset});
  size_t units = 0;
  for (const char byte : position.lineText.take_front(position.offsetInLine))
    units += unitsOf(byte);
  return JsonObject{{"line", position.line - 1}, {"character", units}};
}

} // namespace

std::optional<std::string> Connection::receive() {
  std::optional<size_t> length;
  for (std::string line;; line.clear()) {
    for (int c = 0; (c = std::getc(in_)) != '\n'; line += static_cast<char>(c))
      if (c == EOF)
        return std::nullopt;
    llvm::StringRef header = llvm::StringRef(line).trim();
    if (header.empty() && length)
      break;
    if (size_t number = 0;
        header.consume_front_insensitive("Content-Length:") && !header.trim().getAsInteger(10, number))
      length = number;
  }
  // The buffer grows as the bytes come, whatever the header claims.
  std::string body;
  for (std::array<char, 1 << 16> chunk{}; body.size() < *length;) {
    const size_t count = std::fread(chunk.data(), 1, std::min(chunk.size(), *length - body.size()), in_);
    if (count == 0)
      return std::nullopt;
    body.append(chunk.data(), count);
  }
  return body;
}

void Connection::send(JsonObject message) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream(body) << Json(std::move(message));
  const std::scoped_lock lock(mutex_);
  out_ << "Content-Length: " << body.size() << "\r\n\r\n" << body;
  out_.flush();
}

void Connection::notify(llvm::StringRef method, JsonObject params) {
  send(JsonObject{{"method", method}, {"params", std::move(params)}});
}

const Json& memberOf(const Json& value, std::initializer_list<llvm::StringRef> keys) {
  static const Json absent(nullptr);
  const Json* current = &value;
  for (const llvm::StringRef key : keys)
    current = current && current->getAsObject() ? current->getAsObject()->get(key) : nullptr;
  return current ? *current : absent;
}

llvm::StringRef stringOf(const Json& value) {
  if (const std::optional<llvm::StringRef> text = value.getAsString())
    return *text;
  throw RequestError{RequestError::InvalidParams, "a string is missing from the parameters"};
}

size_t offsetOf(const Json& position, llvm::StringRef text) {
  std::optional<int64_t> lines = memberOf(position, {"line"}).getAsInteger();
  std::optional<int64_t> units = memberOf(position, {"character"}).getAsInteger();
  if (!lines || !units)
    throw RequestError{RequestError::InvalidParams, "a position needs a line and a character"};
  size_t offset = 0;
  for (; *lines > 0 && offset < text.size(); --*lines)
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  for (; offset < text.size() && text[offset] != '\n' && (*units > 0 || unitsOf(text[offset]) == 0); ++offset)
    *units -= static_cast<int64_t>(unitsOf(text[offset]));
  return offset;
}

Json rangeAsJson(SourceRange range, const SourceSet& sources) {
  return JsonObject{{"start", positionAsJson(range.source, range.begin, sources)},
                    {"end", positionAsJson(range.source, range.end, sources)}};
}

} // namespace rsl::lsp
