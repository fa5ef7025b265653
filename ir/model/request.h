// Requests: variables to bind to nodes and resources, conditions on them, and an objective.
//
// Expressions are in base units. Four kinds of leaf are theirs alone, and `RequestEvaluator` gives them their
// values: a choice's variable, an offer that the program names, an attribute as effects have left it, and a
// member of a connected set.
#pragma once

#include "ir/model/launch.h"
#include "ir/model/pool.h"

#include <map>

namespace rsl {

/// Something that can be chosen. The pool's nodes come first, with their own numbers, and then its resources.
using OfferId = Id<struct OfferTag>;

/// `serial` keeps variables of one name apart.
const Expr* makeChoiceVariable(Symbol name, int64_t serial, ExprPool& exprs);
const Expr* makeOfferConstant(Symbol name, OfferId offer, ExprPool& exprs);
/// An attribute of the machine of `place`, after the effects of the places before it.
const Expr* makeCurrentAttribute(const Expr* place, Symbol attribute, ExprPool& exprs);
/// For an argument of the network's functions: `member`, as one of `set`, which is the end of a connection.
const Expr* makeConnectedMember(const Expr* set, const Expr* member, ExprPool& exprs);

bool isChoiceVariable(const Expr& expr);
/// None, unless `expr` is an offer constant.
OfferId offerIn(const Expr& expr);
bool isCurrentAttribute(const Expr& expr);
/// The set and the member of a connected member. Any other argument is both itself.
const Expr* connectedEndOf(const Expr& argument);
const Expr* placeOf(const Expr& argument);

/// An expression of a request as a person would write it.
std::string requestText(const Expr& expr, ExprPool& exprs);

struct RequestCondition {
  const Expr* expr = nullptr;
  SourceRange origin;
  /// Of a comparison with a known amount: its other side, and whether more of that helps.
  const Expr* measure = nullptr;
  Dimension dimension = {};
  bool wantsMore = false;
};

struct PlaceEffect {
  Symbol attribute;
  /// The attribute's new value, in the unit of its ad.
  const Expr* value = nullptr;
  SourceRange origin;
};

/// A `pick` or a `place`.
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

  // Of a place. Its conditions and effects all read the machine as it was before it.
  llvm::StringRef component;
  /// The earlier choice that it is `on`, and so shares a machine with.
  std::optional<uint32_t> beside;
  std::vector<RequestCondition> conditions;
  std::vector<PlaceEffect> effects;
  Launch launch;

  bool isSet() const { return kind == Kind::Set; }
  bool isPlace() const { return kind == Kind::Place; }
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

struct Request : Selection {
  /// The sum of the terms, in the sense of the first; null if there are none.
  const Expr* objective = nullptr;
  bool maximizes = false;
  Dimension dimension;
  SourceRange objectiveOrigin;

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
