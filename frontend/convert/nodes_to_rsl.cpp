#include "frontend/convert/nodes_to_rsl.h"

#include "frontend/names/vocabulary.h"
#include "frontend/readers/ads.h"
#include "frontend/readers/rsl_text.h"
#include "ir/expr/printer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace rsl {
namespace {

/// Whether RSL and ClassAds read the printed value alike.
bool isPlainScalar(Value value) {
  constexpr double LargestPlain = 9e18;
  if (value.isString())
    return llvm::json::isUTF8(value.asString());
  return value.isNumber() ? std::abs(value.asReal()) < LargestPlain
                          : value.isBoolean() || value.isUndefined();
}

bool isPlainList(Value value) {
  return value.isCode() && value.asExpr()->op == Op::List &&
         llvm::all_of(value.asExpr()->operands, [](const Expr* item) {
           return item->op == Op::Literal && isPlainScalar(item->literal);
         });
}

/// An expression keeps ClassAds' own scopes and units only as ClassAd text.
std::string asClassAd(Value value) {
  std::string text = toText(value);
  if (!llvm::json::isUTF8(text))
    text = toText(value, PrintStyle::HTCondor);
  const llvm::StringRef view = text;
  if (!view.contains('"') || view.contains('\\') || view.contains(R"(""")") || view.starts_with('"'))
    return fmt::format("classad({})", rslString(text));
  return fmt::format(R"(classad("""{}{}"""))", text, view.ends_with('"') ? " " : "");
}

std::string quantityIn(const Unit& unit, double amount) {
  if (unit.dimension.money == 0)
    return rslQuantity(unit.toBase(amount), unit.dimension);
  const llvm::StringRef name = typicalUnit(unit.dimension);
  const double factor = unit.toBase(1) / parseUnit(name).value_or(unit).toBase(1);
  return fmt::format("{} {}", rslNumber(amount * factor), name);
}

class NodeWriter {
public:
  NodeWriter(const AttributeUnits& units, Compilation& compilation)
      : units_(units), evaluator_(compilation.environment, compilation.arena) {
    AdBuilder defaults(compilation.arena);
    addNodeDefaults(defaults);
    defaults_ = defaults.finish();
  }

  std::vector<std::string> statementsOf(const Node& node) {
    std::vector<std::string> statements;
    for (const auto [name, stored] : llvm::zip(node.ad->names(), node.ad->values()))
      if (const std::string text = attribute(node, name, stored); !text.empty())
        statements.push_back(fmt::format("{} = {};", rslName(name.text()), text));
    for (const llvm::StringRef engine : {"htcondor", "slurm", "kubernetes"}) {
      std::vector<std::string> fields;
      for (const Setting& setting : node.settings)
        if (setting.engine == engineNamed(Symbol(engine)))
          fields.push_back(fmt::format("{} = {}", rslName(setting.name.text()), toText(*setting.value)));
      if (!fields.empty())
        statements.push_back(fmt::format("{} = {};", engine, rslRecord(fields)));
    }
    return statements;
  }

private:
  /// Empty if it goes without saying, or cannot be said.
  std::string attribute(const Node& node, Symbol name, Value value) {
    if (value.isCode() && !anyPart(*value.asExpr(), [](const Expr& part) {
          return part.op > Op::Literal && part.op != Op::Negate;
        }))
      value = evaluator_.evaluateAttribute(*node.ad, name);
    const llvm::StringRef key = name.folded().text();
    if (engineNamed(name) || (key == "zone" && !value.isString()) ||
        (key == "name" && value.isString() && value.asString() == node.name))
      return "";
    if (const Value* usual = defaults_->find(name)) {
      value = key == "count" ? Value::integer(node.count) : evaluator_.evaluateAttribute(*node.ad, name);
      if (!value.isNumber() || !isPlainScalar(value) || value.asReal() < 0 ||
          value.asReal() == usual->asReal())
        return "";
    }

    const std::optional<Unit> unit = units_.unitOf(Party::Machine, name);
    const bool hasDimension = unit && !unit->dimension.isPlain();
    if (hasDimension && value.isNumber() && isPlainScalar(value))
      return quantityIn(*unit, value.asReal());
    if (hasDimension && !value.isUndefined())
      return fmt::format("{} * {}", asClassAd(value), quantityIn(*unit, 1));
    const bool fitsUnit = !unit || value.isNumber() || value.isUndefined();
    return fitsUnit && (isPlainScalar(value) || isPlainList(value)) ? toText(value) : asClassAd(value);
  }

  const AttributeUnits& units_;
  Evaluator evaluator_;
  const Ad* defaults_;
};

} // namespace

std::string nodesToRsl(const Imported& imported, llvm::StringRef templateName, const AttributeUnits& units,
                       Compilation& compilation) {
  NodeWriter writer(units, compilation);
  std::vector<std::vector<std::string>> bodies;
  llvm::StringMap<size_t> uses;
  UniqueNames names;
  std::optional<int64_t> savedAt;
  for (const Node& node : imported.nodes) {
    for (const std::string& statement : bodies.emplace_back(writer.statementsOf(node)))
      ++uses[statement];
    names.claim(node.name);
    savedAt = std::max(savedAt, timeOfSaving(*node.ad));
  }
  auto isShared = [&](const std::string& statement) {
    return bodies.size() > 1 && uses[statement] == bodies.size();
  };

  std::string text;
  if (imported.savedAt > savedAt)
    text += rslComment("The newest time in the file, which `time()` gives.") +
            rslBlock("template " + rslName(names.claim(templateName.str() + "Saved")),
                     fmt::format("LastHeardFrom = {};", *imported.savedAt)) +
            '\n';
  std::vector<std::string> shared;
  if (!bodies.empty())
    llvm::copy_if(bodies.front(), std::back_inserter(shared), isShared);
  const std::string base = rslName(names.claim(templateName));
  if (!shared.empty())
    text += rslBlock("template " + base, shared) + '\n';
  for (auto [node, body] : llvm::zip(imported.nodes, bodies)) {
    llvm::erase_if(body, isShared);
    const std::string block =
        rslBlock(fmt::format("node {}{}", rslName(node.name), shared.empty() ? "" : " : " + base), body);
    text += text.ends_with("\n}\n") ? '\n' + block : block;
  }
  return text;
}

} // namespace rsl
