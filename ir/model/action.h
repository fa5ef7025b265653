// What one action of a deployment does, by the plain evaluator.
#pragma once

#include "ir/model/deployment.h"
#include "ir/model/network_host.h"

namespace rsl {

/// Where an action happens: the nodes, and after them the links.
using SpotId = Id<struct SpotTag>;
/// Where an instance is available: a zone, or a node if its interface cannot cross.
using Whereabouts = uint32_t;
using ValueList = llvm::SmallVector<Value, 4>;

inline SpotId spotOf(NodeId node) { return SpotId(node.index()); }
inline SpotId spotOf(LinkId link, const Pool& pool) { return SpotId(pool.nodes().size() + link.index()); }
inline LinkId linkAt(SpotId spot, const Pool& pool) {
  return spot.index() < pool.nodes().size() ? LinkId() : LinkId(spot.index() - pool.nodes().size());
}
/// A pool with these machines as entries of their own, after the first machine of every node.
Pool withMachines(const Pool& pool, llvm::ArrayRef<std::pair<NodeId, uint32_t>> machines);
/// The node that an entry of such a pool is a machine of.
inline NodeId declaredNodeOf(NodeId machine, const Pool& pool) {
  return pool.findNode(pool.nodes()[machine].name);
}
/// "a", or for one of several "a, machine 2".
std::string describeMachine(const Node& node, uint32_t machine);
/// "node a", "link a -- b".
std::string describeSpot(SpotId spot, const Pool& pool);

/// An operator at a spot.
struct Move {
  OperatorId op;
  SpotId spot;
  /// Whether a crossing goes from the link's second end to its first.
  bool backwards = false;

  auto operator<=>(const Move&) const = default;
};

/// Where a move takes its instances of `interface` from, or where it leaves them.
Whereabouts whereaboutsOf(const Move& move, const Interface& interface, bool isOutput, const Pool& pool);

/// The attributes that a deployment reads, at every spot.
class SpotState {
public:
  SpotState(const Deployment& deployment, const Pool& pool, Environment& environment, Arena& arena);

  size_t spotCount() const { return spotCount_; }
  llvm::ArrayRef<Value> at(SpotId spot) const { return {values_.data() + (spot.index() * width_), width_}; }
  llvm::MutableArrayRef<Value> at(SpotId spot) { return {values_.data() + (spot.index() * width_), width_}; }

private:
  size_t spotCount_;
  size_t width_;
  std::vector<Value> values_;
};

struct ActionResult {
  /// The formula that rules the action out, if one does.
  const Formula* obstacle = nullptr;
  double cost = 0;
  /// One for each of the operator's output slots.
  ValueList outputs;
};

/// One for each thread. Its results last as long as it does.
class ActionEvaluator {
public:
  ActionEvaluator(const Deployment& deployment, const Network& network, Environment& environment)
      : deployment_(deployment), host_(network), pool_(network.pool()),
        evaluator_(environment, arena_, &host_) {}

  /// `inputs` has a value for each input slot. If nothing rules the action out, its effects change
  /// `attributes`.
  ActionResult apply(const Move& move, llvm::ArrayRef<Value> inputs, llvm::MutableArrayRef<Value> attributes);
  Value evaluate(const Expr& expr, const Move& move, llvm::ArrayRef<Value> inputs,
                 llvm::ArrayRef<Value> attributes);

private:
  const Deployment& deployment_;
  Arena arena_;
  NetworkHost host_;
  const Pool& pool_;
  Evaluator evaluator_;
};

/// Whether two values of a property are the same but for rounding.
bool isSameValue(Value a, Value b);
/// Whether an action may use a property at the value `used`, where an instance has `available`.
bool mayUseAt(const Property& property, Value available, Value used);

/// Whether an instance with the values `left` can be used at `used`. If so, the consumed shares leave it.
bool drawOn(const Interface& interface, llvm::MutableArrayRef<Value> left, llvm::ArrayRef<Value> used);

/// Copies the strings among `values` into `arena`, so that they outlive the evaluator that made them.
void keepStrings(llvm::MutableArrayRef<Value> values, Arena& arena);

/// A property, an attribute or a cost for people: "58.5", "20 ms", "true".
std::string formatValue(Value value, Dimension dimension);

} // namespace rsl
