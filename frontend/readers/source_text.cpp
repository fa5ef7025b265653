#include "frontend/readers/source_text.h"

#include "ir/support/limits.h"
#include "ir/support/units.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Path.h>
#include <simdjson.h>
#include <zlib.h>

namespace rsl {
namespace {

constexpr llvm::StringRef GzipMagic = "\x1F\x8B";
/// How files of bzip2, xz and zstd start.
constexpr llvm::StringRef OtherCompressions[] = {"BZh",
                                                 "\xFD"
                                                 "7zXZ",
                                                 "\x28\xB5\x2F\xFD"};

/// UTF-16 has a byte-order mark, or else a zero byte beside each of its first characters.
std::optional<std::string> fromUtf16(llvm::StringRef bytes) {
  std::string marked = bytes.str();
  if (bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[0] == 0) == (bytes[2] == 0) &&
      (bytes[1] == 0) == (bytes[3] == 0))
    marked.insert(0, bytes[0] == 0 ? "\xFE\xFF" : "\xFF\xFE");
  const llvm::ArrayRef<char> units(marked.data(), marked.size());
  std::string text;
  if (marked.size() % 2 != 0 || !llvm::hasUTF16ByteOrderMark(units) ||
      !llvm::convertUTF16ToUTF8String(units, text))
    return std::nullopt;
  return text;
}

/// Takes the bytes as Windows-1252, which is Latin-1 with quotes and dashes in place of control codes.
std::string fromLatin1(llvm::StringRef bytes) {
  static constexpr std::u16string_view Extras = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  std::string text;
  for (const unsigned char byte : bytes.bytes()) {
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> encoded{};
    char* end = encoded.data();
    llvm::ConvertCodePointToUTF8(byte >= 0x80 && byte < 0xA0 ? Extras[byte - 0x80] : byte, end);
    text.append(encoded.data(), end);
  }
  return text;
}

/// A lone CR ends a line only in a file that has no LF.
std::string withPlainNewlines(llvm::StringRef text) {
  const bool hasLineFeeds = text.contains('\n');
  std::string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r')
      result += text[at];
    else if (!hasLineFeeds)
      result += '\n';
    else if (!text.substr(at + 1, 8).ltrim('\r').starts_with('\n'))
      result += '\r';
  }
  return result;
}

/// Outside double quotes, a no-break space is one that a web page or a word processor put there.
std::string withPlainSpaces(llvm::StringRef text) {
  std::string result;
  result.reserve(text.size());
  bool isQuoted = false;
  bool isLongQuoted = false;
  while (!text.empty()) {
    size_t length = isQuoted && text.front() == '\\' ? 2 : 1;
    if (!isQuoted && text.starts_with(R"(""")")) {
      isLongQuoted = !isLongQuoted;
      length = 3;
    } else if (text.front() == '"' || text.front() == '\n') {
      isQuoted = text.front() == '"' && !isQuoted && !isLongQuoted;
    } else if (!isQuoted && !isLongQuoted && text.consume_front(NoBreakSpace)) {
      result += ' ';
      continue;
    }
    result += text.take_front(length);
    text = text.substr(length);
  }
  return result;
}

enum class Unpacking : uint8_t { Done, Damaged, TooLarge };

/// Unpacks every member into `text`, as gunzip does.
Unpacking gunzip(llvm::StringRef packed, std::string& text) {
  constexpr int GzipOnly = MAX_WBITS + 16;
  z_stream stream{};
  if (inflateInit2(&stream, GzipOnly) != Z_OK)
    return Unpacking::Damaged;
  const auto end = llvm::make_scope_exit([&] { inflateEnd(&stream); });
  stream.next_in = const_cast<Bytef*>(packed.bytes_begin());
  stream.avail_in = packed.size();
  std::vector<Bytef> chunk(size_t{64} << 10);
  while (text.size() + chunk.size() <= Limits::UnpackedBytes) {
    stream.next_out = chunk.data();
    stream.avail_out = chunk.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    text.append(reinterpret_cast<const char*>(chunk.data()), chunk.size() - stream.avail_out);
    if (status != Z_OK && status != Z_STREAM_END)
      return Unpacking::Damaged;
    if (status == Z_STREAM_END && !packed.take_back(stream.avail_in).starts_with(GzipMagic))
      return Unpacking::Done;
    if (status == Z_STREAM_END)
      inflateReset(&stream);
  }
  return Unpacking::TooLarge;
}

bool looksBinary(llvm::StringRef text) {
  const llvm::StringRef start = text.take_front(4096);
  const size_t controls = llvm::count_if(start.bytes(), [](unsigned char byte) { return byte < '\t'; });
  return text.contains('\0') || controls * 100 > start.size() + 100;
}

const char* adviceOnBinary(llvm::StringRef bytes) {
  if (llvm::any_of(OtherCompressions, [&](llvm::StringRef magic) { return bytes.starts_with(magic); }))
    return "it is compressed, and rslc unpacks only gzip";
  if (bytes.starts_with("PK") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    return "if it is a spreadsheet, save it as CSV";
  if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    return "it starts as UTF-16 does, but is damaged or cut short";
  return "";
}

void suggestSibling(Diagnostic& diagnostic, llvm::vfs::FileSystem& files, llvm::StringRef path) {
  const llvm::StringRef name = llvm::sys::path::filename(path);
  const llvm::StringRef folder = path.drop_back(name.size());
  NearMiss nearMiss(name);
  std::error_code error;
  for (auto entry = files.dir_begin(folder.empty() ? "." : folder, error);
       !error && entry != llvm::vfs::directory_iterator(); entry.increment(error))
    nearMiss.offer(llvm::sys::path::filename(entry->path()));
  if (!nearMiss.best().empty())
    diagnostic.message += fmt::format("; did you mean '{}{}'?", folder, nearMiss.best());
}

SourceId addSourceText(std::string name, std::unique_ptr<llvm::MemoryBuffer> bytes, SourceRange from,
                       SourceSet& sources, Diagnostics& diagnostics) {
  auto replace = [&](llvm::StringRef text) { bytes = llvm::MemoryBuffer::getMemBufferCopy(text); };
  if (bytes->getBufferSize() >= std::numeric_limits<int32_t>::max()) {
    diagnostics.report(Code::CannotRead, from, "'{}' is larger than 2 GiB", name)
        .help("split it into several files");
    return {};
  }
  if (bytes->getBuffer().starts_with(GzipMagic)) {
    std::string text;
    const Unpacking outcome = gunzip(bytes->getBuffer(), text);
    if (outcome == Unpacking::Damaged)
      diagnostics.report(Code::NotText, from, "'{}' is compressed, but is damaged or cut short", name);
    if (outcome == Unpacking::TooLarge)
      diagnostics.report(Code::Limit, from, "'{}' unpacks to more than {}", name,
                         formatBytes(Limits::UnpackedBytes));
    if (outcome != Unpacking::Done)
      return {};
    replace(text);
  }
  const llvm::StringRef start = bytes->getBuffer().take_front(4);
  if (start.contains('\0') || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    if (const std::optional<std::string> text = fromUtf16(bytes->getBuffer()))
      replace(*text);
  if (looksBinary(bytes->getBuffer())) {
    diagnostics.report(Code::NotText, from, "'{}' is not a text file", name)
        .help(adviceOnBinary(bytes->getBuffer()));
    return {};
  }
  if (bytes->getBuffer().starts_with("\xEF\xBB\xBF"))
    replace(bytes->getBuffer().drop_front(3));
  if (!simdjson::validate_utf8(bytes->getBufferStart(), bytes->getBufferSize()))
    replace(fromLatin1(bytes->getBuffer()));
  if (bytes->getBuffer().contains('\r'))
    replace(withPlainNewlines(bytes->getBuffer()));
  if (bytes->getBuffer().contains(NoBreakSpace))
    replace(withPlainSpaces(bytes->getBuffer()));
  return sources.add(std::move(name), std::move(bytes));
}

} // namespace

llvm::StringRef trimSpaces(llvm::StringRef text) {
  text = text.trim();
  while (text.consume_front(NoBreakSpace) || text.consume_back(NoBreakSpace))
    text = text.trim();
  return text;
}

SourceId readSourceText(llvm::vfs::FileSystem& files, llvm::StringRef path, SourceRange from,
                        SourceSet& sources, Diagnostics& diagnostics) {
  const bool isStandardInput = path == "-" && !from;
  // A device such as /dev/zero would never end.
  if (const auto status = files.status(path); status && !isStandardInput && path != "/dev/null" &&
                                              path != "/dev/stdin" &&
                                              status->getType() == llvm::sys::fs::file_type::character_file) {
    diagnostics.report(Code::CannotRead, from, "cannot read '{}': it is a device", path);
    return {};
  }
  auto bytes = isStandardInput ? llvm::MemoryBuffer::getSTDIN() : files.getBufferForFile(path);
  if (bytes)
    return addSourceText(isStandardInput ? "<stdin>" : path.str(), std::move(*bytes), from, sources,
                         diagnostics);
  Diagnostic& diagnostic =
      diagnostics.report(Code::CannotRead, from, "cannot read '{}': {}", path, bytes.getError().message());
  if (bytes.getError() == std::errc::no_such_file_or_directory)
    suggestSibling(diagnostic, files, path);
  return {};
}

} // namespace rsl
