#include "ir/support/json_node.h"
#include "ir/support/limits.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/YAMLParser.h>

namespace rsl {
namespace {

namespace yaml = llvm::yaml;

class YamlFlattener {
public:
  YamlFlattener(SourceId source, llvm::StringRef text) : source_(source), text_(text) {}

  const JsonValue::Node& flatten() {
    llvm::SourceMgr manager;
    manager.setDiagHandler(noteError, this);
    yaml::Stream stream(text_, manager);
    nodes_.push_back({JsonType::array, 0, 0, 1, "", "", 0});
    for (yaml::Document& document : stream) {
      anchors_.clear();
      add(document.getRoot(), "", 0);
    }
    stopOnError();
    nodes_.front().extent = nodes_.size();
    return nodes_.front();
  }

private:
  static void noteError(const llvm::SMDiagnostic& diagnostic, void* context) {
    auto& self = *static_cast<YamlFlattener*>(context);
    if (self.error_)
      return;
    const llvm::StringRef message = diagnostic.getMessage();
    self.error_ = {
        self.at(diagnostic.getLoc().getPointer(), 1),
        fmt::format("this is not valid YAML: {}{}", message.take_front().lower(), message.substr(1))};
  }

  void stopOnError() const {
    if (error_)
      throw JsonError(*error_);
  }

  SourceRange at(const char* place, size_t length) const {
    const size_t offset = place >= text_.begin() && place <= text_.end() ? place - text_.begin() : 0;
    return SourceRange{source_, 0, 0}.slice(offset, std::min(length, text_.size() - offset));
  }

  llvm::StringRef textOf(const yaml::ScalarNode& scalar) {
    llvm::SmallString<64> storage;
    const llvm::StringRef text = scalar.getValue(storage);
    return storage.empty() ? text : strings_.save(text);
  }

  void add(yaml::Node* node, llvm::StringRef key, uint32_t depth) {
    stopOnError();
    if (!node)
      return;
    const SourceRange start = at(node->getSourceRange().Start.getPointer(), 1);
    if (depth > Limits::Nesting)
      throw JsonError{start, fmt::format("this YAML is nested more than {} deep", Limits::Nesting),
                      Code::Limit};
    const size_t self = nodes_.size();
    if (const auto* alias = llvm::dyn_cast<yaml::AliasNode>(node)) {
      const auto anchor = anchors_.find(alias->getName());
      if (anchor == anchors_.end())
        throw JsonError{at(alias->getName().begin(), alias->getName().size()),
                        "no anchor before this has its name"};
      repeat(anchor->second, start);
      nodes_[self].key = key;
      return;
    }
    nodes_.push_back({JsonType::null, start.begin, start.end - start.begin, 1, key, "", 0});
    if (auto* mapping = llvm::dyn_cast<yaml::MappingNode>(node)) {
      nodes_[self].type = JsonType::object;
      addMembers(*mapping, start, depth);
    } else if (auto* sequence = llvm::dyn_cast<yaml::SequenceNode>(node)) {
      nodes_[self].type = JsonType::array;
      for (yaml::Node& element : *sequence)
        add(&element, "", depth + 1);
    } else if (const auto* block = llvm::dyn_cast<yaml::BlockScalarNode>(node)) {
      nodes_[self].type = JsonType::string;
      nodes_[self].text = strings_.save(block->getValue());
    } else if (const auto* scalar = llvm::dyn_cast<yaml::ScalarNode>(node)) {
      resolve(*scalar, nodes_[self]);
    }
    nodes_[self].extent = nodes_.size() - self;
    if (!node->getAnchor().empty())
      anchors_[node->getAnchor()] = self;
  }

  void addMembers(yaml::MappingNode& mapping, SourceRange where, uint32_t depth) {
    const size_t first = nodes_.size();
    std::optional<size_t> merged;
    for (yaml::KeyValueNode& member : mapping) {
      const auto* key = llvm::dyn_cast_or_null<yaml::ScalarNode>(member.getKey());
      stopOnError();
      if (!key)
        throw JsonError{where, "this mapping has a key that is not text", Code::BadFormat,
                        "if this is a template, give rslc what it renders to"};
      if (key->getRawValue() == "<<")
        merged = nodes_.size();
      add(member.getValue(), textOf(*key), depth + 1);
    }
    if (!merged)
      return;
    // `<<` lends the members of other mappings, where this one has none of that name.
    nodes_[*merged].type == JsonType::array
        ? forEachChild(*merged, [&](size_t lender) { borrow(lender, first, where); })
        : borrow(*merged, first, where);
    nodes_[*merged].type = JsonType::null;
  }

  void forEachChild(size_t parent, llvm::function_ref<void(size_t)> visit) const {
    for (size_t child = parent + 1; child < parent + nodes_[parent].extent; child += nodes_[child].extent)
      visit(child);
  }

  void borrow(size_t lender, size_t firstMember, SourceRange where) {
    forEachChild(lender, [&](size_t lent) {
      for (size_t own = firstMember; own < nodes_.size(); own += nodes_[own].extent)
        if (nodes_[own].key == nodes_[lent].key)
          return;
      repeat(lent, where);
    });
  }

  void repeat(size_t original, SourceRange where) {
    if (nodes_.size() + nodes_[original].extent > Limits::ListLength)
      throw JsonError{where, fmt::format("aliases make this more than {} values", Limits::ListLength),
                      Code::Limit};
    for (const size_t index : llvm::seq<size_t>(original, original + nodes_[original].extent))
      nodes_.push_back(nodes_[index]);
  }

  /// By YAML's core schema.
  void resolve(const yaml::ScalarNode& scalar, JsonValue::Node& node) {
    const llvm::StringRef raw = scalar.getRawValue().rtrim();
    node.offset = at(raw.begin(), 0).begin;
    node.length = raw.size();
    node.text = textOf(scalar);
    if (raw == "~" || raw.equals_insensitive("null")) {
      node.type = JsonType::null;
    } else if (raw.equals_insensitive("true") || raw.equals_insensitive("false")) {
      node.type = JsonType::boolean;
      node.number = raw.equals_insensitive("true") ? 1 : 0;
    } else {
      const bool isNumber = raw.find_first_not_of("0123456789+-.eE") == llvm::StringRef::npos &&
                            llvm::to_float(raw, node.number);
      node.type = isNumber ? JsonType::number : JsonType::string;
    }
  }

  SourceId source_;
  llvm::StringRef text_;
  llvm::BumpPtrAllocator memory_;
  llvm::StringSaver strings_{memory_};
  std::vector<JsonValue::Node> nodes_;
  llvm::StringMap<size_t> anchors_;
  std::optional<JsonError> error_;
};

} // namespace

bool readYaml(SourceId source, const SourceSet& sources, Diagnostics& diagnostics,
              llvm::function_ref<void(const JsonValue&)> read) {
  return readFlattened<YamlFlattener>(source, sources, diagnostics, read);
}

} // namespace rsl
