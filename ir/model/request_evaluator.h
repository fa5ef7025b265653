// What the expressions of a request mean under a binding, whole or partial.
#pragma once

#include "ir/model/holdings.h"
#include "ir/model/network_host.h"

namespace rsl {

/// A request, and everything that it is planned against.
struct RequestProblem {
  const Request& request;
  const Offers& offers;
  const Network& network;
  const Holdings& holdings;
  Environment& environment;
};

/// A value, which is valid until the next evaluation.
struct Evaluation {
  Value value;
  /// False if it read a choice or a path that is not bound, or told apart machines that have no numbers yet.
  bool isSettled = true;

  bool holds() const { return truthOf(value) == Truth::True; }
  /// Whether no way to bind the rest can make it true.
  bool isRefuted() const { return isSettled && !holds(); }
  bool mayHold() const { return !isRefuted(); }
  std::optional<double> number() const;
};

/// Where the conditions of a selection are read: for a resource's ports, it and the choice that picked it.
struct Standpoint {
  OfferId owner = {};
  const Choice* pickedBy = nullptr;
  /// The resource whose choice that is; none for the request.
  OfferId picker = {};
};

/// The plain evaluator, with the leaves of requests. Comparisons forgive rounding. One for each thread.
class RequestEvaluator final : private Host {
public:
  explicit RequestEvaluator(const RequestProblem& problem);

  /// These two leave open which machines of the offers it is.
  void bind(const Expr& variable, OfferId offer);
  /// `members` are in ascending order.
  void bindSet(const Expr& variable, llvm::ArrayRef<OfferId> members);
  void bind(const Choice& choice, llvm::ArrayRef<OfferUnit> units);
  void unbind(const Expr& variable) { bound_.erase(&variable); }
  /// Adds one of the paths of a connection.
  void bindPath(const Connection& connection, ZoneId from, ZoneId to, llvm::ArrayRef<LinkId> links);
  void unbindPaths(const Connection& connection);

  Evaluation evaluate(const Expr& expr, const Standpoint& standpoint = {});
  /// Likewise for a part of the objective, in which an aggregate has no value if one of its elements has
  /// none.
  Evaluation evaluateStrictly(const Expr& expr);
  /// 0 for a request that has none.
  Evaluation objective();
  /// Whether the `Requirements` of `offer` accept that a choice of `picker` (none for the request) takes it.
  Evaluation policyOf(OfferId offer, const Choice& choice, OfferId picker = {});

  /// Tests the conditions of a place on a machine, and if they hold applies its effects.
  /// Returns the place of the statement that rules the machine out, if one does.
  std::optional<SourceRange> place(const Choice& choice, const Standpoint& standpoint,
                                   ChangedAttributes& machine);

  /// None, unless the value is a node or the name of a node or a zone.
  ZoneId zoneOf(Value place) const;
  /// None, unless the value is a node or a resource.
  OfferId offerOf(Value value) const;

  uint64_t steps() const { return evaluator_.steps(); }
  /// These grow whenever an evaluation depends on which machine of an offer something has, and whenever one
  /// is unsettled.
  uint64_t machineReads() const { return machineReads_; }
  uint64_t unsettledReads() const { return unsettledReads_; }

private:
  using AdPair = std::pair<const Ad*, const Ad*>;
  struct BoundChoice {
    bool isSet = false;
    llvm::SmallVector<Value, 1> members;
  };
  struct BoundPaths {
    /// Of several with the same ends, the last is measured. Null while it is not bound.
    const Connection* connection = nullptr;
    /// By the zones at their ends. Members of a set that share a zone have the worst of their paths.
    llvm::SmallDenseMap<std::pair<uint32_t, uint32_t>, Route, 2> routes;
  };

  Evaluation read(const Expr& expr, AdPair pair, const Ad& scope);
  const Ad& viewOf(const Choice& choice, OfferId picker);
  Value handleOf(OfferId offer, uint32_t part = 0) const;
  Value handleOf(OfferUnit unit);
  Value moved(const Expr& call, const Scope* scope);
  Value unsettled();
  const Route& defaultRoute(const Expr& call, ZoneId from, ZoneId to) const;
  Value callNetwork(const Expr& call, const Scope* scope);
  Value currentAttribute(const Expr& call, const Scope* scope);
  Value strictAggregate(const Expr& call, const Scope* scope);

  std::optional<Value> call(Evaluator& evaluator, const Expr& call, const Scope* scope) override;
  Value member(Value handle, Symbol name, const Expr& where) override;
  void compares(llvm::ArrayRef<Value> values) override;
  llvm::StringRef nameOf(Value handle) override { return problem_.offers.nameOf(offerOf(handle)); }

  const RequestProblem& problem_;
  bool hasOneWayLinks_;
  bool hasBoundOneOfSeveral_ = false;
  llvm::DenseMap<const Expr*, OfferUnit> previous_;
  uint32_t unnumberedHandles_ = 0;
  uint64_t machineReads_ = 0;
  uint64_t unsettledReads_ = 0;
  Arena scratch_;
  Evaluator evaluator_;
  llvm::DenseMap<const Expr*, const Expr*> forgiving_;
  Arena viewArena_;
  llvm::DenseMap<const Choice*, const Ad*> views_;

  llvm::DenseMap<const Expr*, BoundChoice> bound_;
  /// By the ends of each connection.
  llvm::DenseMap<std::pair<const Expr*, const Expr*>, BoundPaths> paths_;

  // Of the evaluation under way.
  AdPair pair_;
  const ChangedAttributes* machine_ = nullptr;
  bool isStrict_ = false;
  bool isSettled_ = true;
};

/// Whether an end of a connection, or an argument of the network's functions, is known before planning.
inline bool isNamedPlace(const Expr& expr) { return expr.op == Op::Literal || offerIn(expr); }

} // namespace rsl
