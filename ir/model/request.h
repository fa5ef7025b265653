// Requests: variables to bind to nodes and resources, conditions on them, and an objective.
//
// Expressions are in base units. Some kinds of call are theirs alone, such as a choice's variable, and
// `RequestEvaluator` gives them their values.
#pragma once

#include "ir/model/launch.h"
#include "ir/model/pool.h"

#include <map>

namespace rsl {

/// Something that can be chosen. The pool's nodes come first, with their own numbers, and then its resources.
using OfferId = Id<struct OfferTag>;

/// One of an offer's `count` machines or units.
struct OfferUnit {
  /// While the search has chosen only the offer.
  static constexpr uint32_t Unnumbered = ~0U;

  OfferId offer;
  uint32_t machine = 0;

  auto operator<=>(const OfferUnit&) const = default;
};

/// `serial` keeps variables of one name apart.
const Expr* makeChoiceVariable(Symbol name, int64_t serial, ExprPool& exprs);
const Expr* makeOfferConstant(Symbol name, OfferId offer, ExprPool& exprs);
/// An attribute of the machine of `place`, after the effects of the places before it.
const Expr* makeCurrentAttribute(const Expr* place, Symbol attribute, ExprPool& exprs);
/// For an argument of the network's functions: `member`, as one of `set`, which is the end of a connection.
const Expr* makeConnectedMember(const Expr* set, const Expr* member, ExprPool& exprs);
/// `moves`: how many of `places` are not where they were.
const Expr* makeMoves(llvm::ArrayRef<const Expr*> places, ExprPool& exprs);
/// `expr` as a part of the objective, wherever it stands.
const Expr* makeStrict(const Expr* expr, ExprPool& exprs);

bool isChoiceVariable(const Expr& expr);
/// None, unless `expr` is an offer constant.
OfferId offerIn(const Expr& expr);
bool isCurrentAttribute(const Expr& expr);
/// A term of `moves`: 1 if the place that is its operand has moved, else 0.
bool isMoved(const Expr& expr);
bool isStrict(const Expr& expr);
/// The set and the member of a connected member. Any other argument is both itself.
const Expr* connectedEndOf(const Expr& argument);
const Expr* placeOf(const Expr& argument);

/// `expr`, reading each attribute that `isMeant` as the node declares it, and not as effects have left it.
const Expr* asDeclared(const Expr& expr, ExprPool& exprs,
                       llvm::function_ref<bool(const Expr& attribute)> isMeant = isCurrentAttribute);

/// An expression of a request as a person would write it.
std::string requestText(const Expr& expr, ExprPool& exprs);

struct RequestCondition {
  const Expr* expr = nullptr;
  SourceRange origin;
  /// Of a comparison with a known amount: its other side, and whether more of that helps.
  const Expr* measure = nullptr;
  Dimension dimension = {};
  bool wantsMore = false;
  /// The turn of the loops around it, as in "i = 3".
  llvm::StringRef turn = {};
};

struct PlaceEffect {
  Symbol attribute;
  /// The attribute's new value, in the unit of its ad.
  const Expr* value = nullptr;
  SourceRange origin;
};

/// In one request. It is about what the largest clusters hold.
constexpr uint32_t MostPlaces = 200'000;

/// Where something is running, by the names of an earlier plan or of a cluster.
struct Residence {
  std::string node;
  uint32_t machine = 0;
};
/// By the name of the choice.
using Residences = std::map<std::string, Residence>;

/// A `pick`, a `place`, or one replica of a `place`.
struct Choice {
  enum class Kind : uint8_t { One, Set, Place };

  Kind kind = Kind::One;
  llvm::StringRef name;
  SourceRange origin;
  const Expr* variable = nullptr;
  /// Ascending, with no repeats.
  llvm::ArrayRef<OfferId> domain;
  uint32_t least = 1;
  uint32_t most = 1;
  /// What an offer's policy sees in `other` besides the request's own attributes, if anything.
  const Ad* extras = nullptr;
  /// Cleared only to ask whether the policies are what stands in the way.
  bool heedsPolicies = true;
  /// Where it is running. The offer is none if that has left the pool.
  std::optional<OfferUnit> previous;

  // Of a place. Its conditions and effects all read the machine as it was before it.
  llvm::StringRef component;
  /// The earlier choice that it is `on`, and so shares a machine with.
  std::optional<uint32_t> beside;
  std::vector<RequestCondition> conditions;
  std::vector<PlaceEffect> effects;
  /// The units in which ads hold the attributes that those read.
  std::vector<std::pair<Symbol, Unit>> units;
  Launch launch;
  /// Of a replica: the name of them all. They follow each other, as `cart[0]`, `cart[1]` and so on.
  llvm::StringRef service;
  /// Whether the replicas are `apart`, and by which attribute if not by machine. A condition says so too.
  bool isApart = false;
  Symbol apartBy;

  bool isSet() const { return kind == Kind::Set; }
  bool isPlace() const { return kind == Kind::Place; }
  Unit unitOf(Symbol attribute) const;
};

/// A `connect`. The network's functions of the same two ends, in that order, measure its path.
struct Connection {
  struct End {
    const Expr* expr = nullptr;
    llvm::StringRef name;
    /// The position of the choice, if it is a set. Each of its members then has a path.
    std::optional<uint32_t> set = {};
  };

  End from;
  End to;
  const Expr* bandwidth = nullptr;
  SourceRange origin;

  bool hasSet() const { return from.set || to.set; }
};

/// What a request asks for, or a resource with ports of its own.
struct Selection {
  llvm::StringRef name;
  SourceRange origin;
  /// Its attributes, and one for each choice.
  const Ad* ad = nullptr;
  std::vector<Choice> choices;
  std::vector<Connection> connections;
  std::vector<RequestCondition> conditions;
};

/// Sets the attributes of each layer that is not null, in turn.
void addLayers(AdBuilder& ad, std::initializer_list<const Ad*> layers);
/// `ad` with an attribute for each of `choices`.
const Ad* withChoices(const Ad& ad, llvm::ArrayRef<Choice> choices, Arena& arena);

/// Something to make least or most.
struct Criterion {
  const Expr* expr = nullptr;
  bool maximizes = false;
  Dimension dimension = {};
  SourceRange origin = {};
  /// False for the fewest moves, where the program does not ask for them. Plans claim nothing of that.
  bool isStated = true;

  double gainOf(double value) const { return (maximizes ? value : -value) + 0.0; }
};

struct Request : Selection {
  /// The sum of the terms, in the sense of the first; null if there are none.
  const Expr* objective = nullptr;
  bool maximizes = false;
  Dimension dimension;
  SourceRange objectiveOrigin;
  /// What follows `then`. Each decides among the plans that are equal in all before it.
  std::vector<Criterion> tiebreaks;
  /// Nothing, unless it is planned from what is running.
  std::optional<Residences> running;

  /// The objective, if there is one, and then the tiebreaks.
  std::vector<Criterion> criteria() const;

  /// A value as something of which more is better; and the reverse.
  double gainOf(double value) const { return (maximizes ? value : -value) + 0.0; }
};

using OfferPorts = std::map<OfferId, Selection>;

/// The nodes and the resources as one list.
class Offers {
public:
  Offers(const Pool& pool, const OfferPorts& ports) : pool_(pool), ports_(ports) {}

  const Pool& pool() const { return pool_; }
  const OfferPorts& ports() const { return ports_; }
  size_t size() const { return pool_.nodes().size() + pool_.resources().size(); }

  /// Null for a resource.
  const Node* nodeOf(OfferId offer) const {
    return offer.index() < pool_.nodes().size() ? &pool_.nodes()[NodeId(offer.index())] : nullptr;
  }
  /// Null if it has none.
  const Selection* portsOf(OfferId offer) const;
  llvm::StringRef nameOf(OfferId offer) const;
  const Ad& adOf(OfferId offer) const;
  /// How many times it can be picked.
  uint32_t unitsOf(OfferId offer) const;
  /// None for a resource.
  ZoneId zoneOf(OfferId offer) const { return nodeOf(offer) ? nodeOf(offer)->zone : ZoneId(); }

private:
  const Resource& resourceOf(OfferId offer) const {
    return pool_.resources()[offer.index() - pool_.nodes().size()];
  }

  const Pool& pool_;
  const OfferPorts& ports_;
};

} // namespace rsl
