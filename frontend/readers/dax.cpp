// Pegasus DAX 2.1.
#include "frontend/readers/trace_builder.h"

#include <pugixml.hpp>

#include <charconv>

namespace rsl {
namespace {

llvm::StringRef localName(pugi::xml_node element) {
  const llvm::StringRef name = element.name();
  return name.substr(name.find(':') + 1);
}

class DaxReader {
public:
  DaxReader(SourceId source, Compilation& compilation, pugi::xml_node root)
      : source_(source), diagnostics_(compilation.diagnostics), trace_(source, nameOf(root), compilation) {}

  Imported read(pugi::xml_node root) {
    for (const pugi::xml_node element : root.children()) {
      const llvm::StringRef name = localName(element);
      if (name == "job")
        job(element);
      else if (name == "child")
        child(element);
      else if (name == "dax" || name == "dag")
        diagnostics_.report(Code::BadFormat, rangeOf(element), "sub-workflows are not supported")
            .help("plan the sub-workflow's own file");
      else if (name == "invoke")
        diagnostics_.report(Code::NotCarried, rangeOf(element), "notifications are left out");
    }
    return trace_.finish();
  }

private:
  /// The synthetic generator calls every workflow "test".
  static llvm::StringRef nameOf(pugi::xml_node root) {
    const llvm::StringRef name = root.attribute("name").value();
    return name == "test" ? "" : name;
  }

  SourceRange rangeOf(pugi::xml_node element) const {
    return SourceRange{source_, 0, 0}.slice(element.offset_debug(), llvm::StringRef(element.name()).size());
  }

  llvm::StringRef required(pugi::xml_node element, const char* attribute) {
    const llvm::StringRef value = element.attribute(attribute).value();
    if (value.empty())
      diagnostics_.report(Code::BadFormat, rangeOf(element), "this <{}> has no '{}'", element.name(),
                          attribute);
    return value;
  }

  std::optional<double> number(pugi::xml_node element, const char* attribute) {
    if (!element.attribute(attribute))
      return std::nullopt;
    const llvm::StringRef text = llvm::StringRef(element.attribute(attribute).value()).trim();
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc() && end == text.end() && std::isfinite(value))
      return value;
    diagnostics_.report(Code::BadFormat, rangeOf(element), "'{}' must be a number, not \"{}\"", attribute,
                        text);
    return 0;
  }

  void job(pugi::xml_node element) {
    trace_.task(required(element, "id"), rangeOf(element), number(element, "runtime"), 1);
    for (const pugi::xml_node use : element.children()) {
      if (localName(use) != "uses")
        continue;
      const llvm::StringRef path = required(use, use.attribute("name") ? "name" : "file");
      const llvm::StringRef link = use.attribute("link").value();
      const double size = number(use, "size").value_or(0);
      if (link == "input" || link == "inout")
        trace_.reads(path, size);
      if (link == "output" || link == "inout")
        trace_.writes(path, size);
    }
  }

  void child(pugi::xml_node element) {
    for (const pugi::xml_node parent : element.children())
      if (localName(parent) == "parent")
        trace_.depends(required(parent, "ref"), required(element, "ref"), rangeOf(parent));
  }

  SourceId source_;
  Diagnostics& diagnostics_;
  TraceBuilder trace_;
};

Imported readDax(SourceId source, Compilation& compilation) {
  const llvm::StringRef text = compilation.sources.text(source);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  const SourceRange start{source, 0, 0};
  if (!parsed) {
    compilation.diagnostics.report(Code::BadFormat, start.slice(parsed.offset, 1),
                                   "this is not valid XML: {}",
                                   llvm::StringRef(parsed.description()).lower());
    return {};
  }
  const pugi::xml_node root = document.document_element();
  if (localName(root) != "adag") {
    compilation.diagnostics.report(Code::BadFormat, start.slice(root.offset_debug(), 1),
                                   "a Pegasus DAX file starts with <adag>, not <{}>", root.name());
    return {};
  }
  return DaxReader(source, compilation, root).read(root);
}

} // namespace

const Format DaxFormat{"DAX", [](llvm::StringRef text) { return text.ltrim().starts_with('<'); }, readDax};

} // namespace rsl
