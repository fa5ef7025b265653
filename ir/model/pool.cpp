#include "ir/model/pool.h"

#include "ir/support/limits.h"

namespace rsl {
namespace {

/// A figure of a node or a link, and the attribute that holds it. The units are those of the prelude.
template <typename Owner>
struct Figure {
  Symbol attribute;
  double Owner::* field;
  /// The attribute's unit is `per / over` base units.
  double per = 1;
  double over = 1;
  /// A price or a delay cannot be unlimited, or a plan would have no figures.
  bool isCharge = false;
};

llvm::ArrayRef<Figure<Node>> nodeFigures() {
  static const Figure<Node> figures[] = {
      {Symbol("Cpus"), &Node::cpus},
      {Symbol("Memory"), &Node::memory, MiB},
      {Symbol("Disk"), &Node::disk, KiB},
      {Symbol("Gpus"), &Node::gpus},
      {Symbol("speed"), &Node::speed},
      {Symbol("price"), &Node::price, 1, 3600, true},
      {Symbol("gpu_price"), &Node::gpuPrice, 1, 3600, true},
      {Symbol("wait"), &Node::wait, 1, 1, true},
      {Symbol("max_runtime"), &Node::maxRuntime},
  };
  return figures;
}

llvm::ArrayRef<Figure<Link>> linkFigures() {
  static const Figure<Link> figures[] = {
      {Symbol("bandwidth"), &Link::bandwidth},
      {Symbol("latency"), &Link::latency, 1, 1, true},
      {Symbol("price"), &Link::price, 1, 1e9, true},
  };
  return figures;
}

llvm::ArrayRef<Figure<Resource>> resourceFigures() {
  static const Figure<Resource> figures[] = {
      {Symbol("count"), &Resource::count},
      {Symbol("price"), &Resource::price, 1, 3600, true},
  };
  return figures;
}

template <typename Owner>
void addDefaults(AdBuilder& ad, llvm::ArrayRef<Figure<Owner>> figures) {
  const Owner defaults;
  for (const Figure<Owner>& figure : figures)
    ad.setIfAbsent(figure.attribute, Value::number(std::min(defaults.*figure.field, UnlimitedInAd)));
}

template <typename Owner>
Owner readFigures(const Ad& ad, Evaluator& evaluator, llvm::ArrayRef<Figure<Owner>> figures) {
  Owner owner;
  owner.ad = &ad;
  for (const Figure<Owner>& figure : figures) {
    const Value value = evaluator.evaluateAttribute(ad, figure.attribute);
    if (!value.isNumber() || !(value.asReal() >= 0))
      continue;
    const double amount = std::min(value.asReal(), LargestFigure) * figure.per / figure.over;
    if (!figure.isCharge && value.asReal() >= UnlimitedInAd)
      owner.*figure.field = Unlimited;
    else
      owner.*figure.field = amount < SmallestFigure ? 0 : amount;
  }
  return owner;
}

} // namespace

void addNodeDefaults(AdBuilder& ad) {
  static const Symbol count("count");
  ad.setIfAbsent(count, Value::integer(1));
  addDefaults(ad, nodeFigures());
}

Node nodeFromAd(llvm::StringRef name, const Ad& ad, Evaluator& evaluator) {
  static const Symbol countName("count");
  Node node = readFigures(ad, evaluator, nodeFigures());
  node.name = name;
  if (const Value count = evaluator.evaluateAttribute(ad, countName); count.isNumber())
    node.count = static_cast<uint32_t>(std::clamp(count.asReal(), 0.0, 1e9));
  return node;
}

Node anywhereNode(Evaluator& evaluator) {
  const llvm::StringRef name = "anywhere";
  AdBuilder ad(evaluator.arena());
  ad.set(Symbol("Name"), Value::string(name));
  ad.set(Symbol("zone"), Value::string(name));
  // It holds any number of tasks, and each sees a machine of the size that it asked for, as in a dynamic
  // slot.
  ExprPool& exprs = evaluator.environment().exprs;
  for (const std::string size : {"Cpus", "Gpus", "Memory", "Disk"})
    ad.set(Symbol(size),
           Value::code(exprs.make(Op::Select, exprs.name(Symbol("TARGET")), Symbol("Request" + size))));
  addNodeDefaults(ad);
  Node node = nodeFromAd(name, *ad.finish(), evaluator);
  node.cpus = node.gpus = Unlimited;
  node.isAnywhere = true;
  return node;
}

bool isPlanningAttribute(Symbol name) {
  static constexpr llvm::StringRef Names[] = {"count",     "zone", "speed",      "price",
                                              "gpu_price", "wait", "max_runtime"};
  return llvm::is_contained(Names, name.folded().text());
}

void addLinkDefaults(AdBuilder& ad) { addDefaults(ad, linkFigures()); }

Link linkFromAd(const Ad& ad, Evaluator& evaluator) { return readFigures(ad, evaluator, linkFigures()); }

Resource resourceFromAd(llvm::StringRef name, const Ad& ad, Evaluator& evaluator) {
  Resource resource = readFigures(ad, evaluator, resourceFigures());
  resource.name = name;
  return resource;
}

NodeId Pool::addNode(Node node, llvm::StringRef zone) {
  const auto [entry, isNew] = zoneIds_.try_emplace(zone.empty() ? node.name : zone);
  if (isNew)
    entry->second = zones_.add(entry->first);
  node.zone = entry->second;
  nodeIds_.try_emplace(node.name, NodeId(nodes_.size()));
  nodesByAd_.try_emplace(node.ad, NodeId(nodes_.size()));
  return nodes_.add(std::move(node));
}

ZoneId Pool::findZone(llvm::StringRef name) const {
  const NodeId node = findNode(name);
  return node ? nodes_[node].zone : zoneIds_.lookup(name);
}

} // namespace rsl
