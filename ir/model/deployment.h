// A deployment: interfaces, and the operators that make and move their instances.
//
// Placing a component and crossing a link are both operators. Their formulas read variables: the input
// properties (`t.rate`, or `rate` in a crossing) and the attributes of the spot (`node.cpu`).
#pragma once

#include "ir/model/launch.h"
#include "ir/model/pool.h"

namespace rsl {

using InterfaceId = Id<struct InterfaceTag>;
using OperatorId = Id<struct OperatorTag>;
using SpotAttributeId = Id<struct SpotAttributeTag>;

struct Property {
  Symbol name;
  bool degradable = false;
  bool upgradable = false;
  bool consumed = false;
  /// As written, in base units and ascending.
  std::vector<double> levels = {};
  Dimension dimension = Dimension::unknown();
};

struct Interface {
  llvm::StringRef name;
  std::vector<Property> properties = {};
  /// None if it stays on its node.
  OperatorId cross = {};

  bool isConsumed() const { return llvm::any_of(properties, std::mem_fn(&Property::consumed)); }
};

/// An attribute of nodes or of links that some formula reads or changes.
struct SpotAttribute {
  Symbol name;
  Symbol variable;
  bool ofLink = false;
  /// The unit in which ads hold it.
  Unit unit = {};
};

struct Formula {
  const Expr* expr = nullptr;
  /// The same, with comparisons that forgive rounding. This is the one to evaluate.
  const Expr* forgiving = nullptr;
  SourceRange origin = {};
};

struct Port {
  /// None in a crossing.
  Symbol name;
  InterfaceId interface;
  /// Where its properties start among the operator's `inputSlots` or `outputSlots`.
  uint32_t firstSlot = 0;
};

/// One property of one port.
struct PortSlot {
  Symbol variable;
  InterfaceId interface;
  uint32_t property = 0;
  /// Of an output. Without an expression, it is undefined.
  Formula value = {};
};

struct SpotEffect {
  SpotAttributeId attribute;
  Formula value;
};

struct Operator {
  enum class Role : uint8_t { Component, Given, Goal, Cross };

  Role role = Role::Component;
  /// Of the component, or of the interface that crosses.
  llvm::StringRef name;
  SourceRange origin;
  /// Where a given or a goal must be, if that is stated. A given has the first machine, and a goal any.
  NodeId node;

  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<PortSlot> inputSlots;
  std::vector<PortSlot> outputSlots;
  std::vector<Formula> conditions;
  std::vector<SpotEffect> effects;
  Formula cost;

  std::vector<SpotAttributeId> reads;
  /// Whether a formula takes the node or the link as a whole, as `hops(node, hub)` does.
  bool readsWholeSpot = false;
  Launch launch;

  bool isCross() const { return role == Role::Cross; }
  /// Its cost if that is a constant, and otherwise 0.
  double fixedCost() const { return cost.expr->op == Op::Literal ? cost.expr->literal.asReal() : 0; }
};

struct Deployment {
  llvm::StringRef name;
  SourceRange origin;
  IdVector<InterfaceId, Interface> interfaces;
  IdVector<SpotAttributeId, SpotAttribute> attributes;
  IdVector<OperatorId, Operator> operators;
  std::vector<OperatorId> givens;
  std::vector<OperatorId> goals;
  Dimension costDimension = Dimension::unknown();

  const Property& propertyOf(const PortSlot& slot) const {
    return interfaces[slot.interface].properties[slot.property];
  }
  /// Whether a plan may have an action with it. A given or goal component is placed nowhere else.
  bool mayUse(const Operator& op) const {
    return op.role != Operator::Role::Given &&
           (op.role != Operator::Role::Component ||
            llvm::none_of(llvm::concat<const OperatorId>(givens, goals),
                          [&](OperatorId fixed) { return operators[fixed].name == op.name; }));
  }
};

} // namespace rsl
