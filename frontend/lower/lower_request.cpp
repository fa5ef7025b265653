#include "frontend/lower/lower_request.h"

#include "frontend/lower/lower_connection.h"
#include "frontend/lower/lower_place.h"
#include "ir/model/request_evaluator.h"
#include "ir/model/rewriting.h"
#include "ir/support/limits.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/ScopeExit.h>

namespace rsl {
namespace {

constexpr uint32_t MostMembers = 1'000'000;

class RequestLowering {
public:
  RequestLowering(Expander& expander, const Pool& pool, Program& program)
      : expander_(expander), reporter_(expander.reporter()), values_(expander),
        arena_(expander.compilation().arena), exprs_(expander.compilation().environment.exprs), pool_(pool),
        program_(program) {}

  void lowerAll(const LoadedProgram& loaded) {
    expander_.keepOffers(&pool_);
    const auto detach = llvm::make_scope_exit([&] { expander_.keepOffers(nullptr); });
    using enum StatementKind;
    expander_.forEach(expander_.program(), {Resource, Request, Import}, [&](Site site) {
      if (site.statement->kind != Import) {
        if (Entity* entity = expander_.entityAt(site))
          entity->is(Resource) ? addPorts(*entity) : addRequest(*entity);
        expander_.setConnectedEnds({});
      } else if (const auto file = loaded.imports.find(site.statement->range); file != loaded.imports.end()) {
        addImported(site, file->second);
      }
    });
    for (const auto& [offer, ports] : program_.ports)
      if (!ports.choices.empty() && Offers(pool_, program_.ports).unitsOf(offer) > 1)
        refuseSecondFilling(offer, ports);
  }

private:
  /// The port of an ad may dock with anything.
  void addImported(Site import, const Imported& file) {
    auto open = [&](Selection& selection) {
      for (Choice& port : selection.choices)
        port.domain = firstOffers(pool_.nodes().size() + pool_.resources().size());
    };
    for (const Request& request : file.requests)
      open(program_.requests.emplace_back(request));
    for (const auto& [position, ports] : file.ports) {
      const OfferId offer = offerOf(expander_.valueAt(import).asList()[position]);
      Selection& added = program_.ports[offer] = ports;
      added.ad = withChoices(*pool_.nodes()[NodeId(offer.index())].ad, added.choices, arena_);
      open(added);
    }
  }

  void addPorts(Entity& resource) {
    Selection ports;
    lowerSelection(resource, ports);
    if (ports.choices.empty() && ports.conditions.empty() && ports.connections.empty())
      return;
    const OfferId offer = offerOf(Value::handle(&resource));
    ports.ad = withChoices(*pool_.resources()[resource.id].ad, ports.choices, arena_);
    program_.ports[offer] = std::move(ports);
  }

  /// A pick has one value in a plan, so the units of a resource with picks go to different requests.
  void refuseSecondFilling(OfferId offer, const Selection& ports) {
    auto mostTakenBy = [&](const Selection& selection) {
      uint64_t units = 0;
      for (const Choice& choice : selection.choices)
        units += !choice.isPlace() && std::ranges::binary_search(choice.domain, offer) ? choice.most : 0;
      return units;
    };
    uint64_t byPorts = 0;
    for (const Selection& other : llvm::make_second_range(program_.ports))
      byPorts += mostTakenBy(other);
    for (const Request& request : program_.requests)
      if (mostTakenBy(request) + byPorts > 1)
        reporter_.diagnostics()
            .report(Code::BadValue, ports.origin,
                    "'{}' has picks of its own, and one request could take several of it", ports.name)
            .note(request.origin, "this one could")
            .help("declare each of them, in a `for` loop, in place of the count");
  }

  void addRequest(Entity& entity) {
    Request request;
    lowerSelection(entity, request);
    for (const RequestCondition& condition : request.conditions)
      refuseOther(entity.site, *condition.expr, condition.origin);
    addAttributes(entity, request);
    std::optional<Evaluated> first;
    expander_.forEach(entity, {StatementKind::Minimize, StatementKind::Maximize},
                      [&](Site site) { addTerm(site, request, first); });
    if (request.objective)
      request.objective = withConnectedMembers(*sumOf(terms_), request, exprs_);
    terms_.clear();
    program_.requests.push_back(std::move(request));
  }

  void lowerSelection(Entity& entity, Selection& selection) {
    using enum StatementKind;
    selection.name = entity.name;
    selection.origin = entity.site.statement->name.range;
    expander_.forEach(entity, {Pick, Place}, [&](Site site) { addChoice(site, selection); });
    expander_.forEach(entity, {Connect}, [&](Site site) {
      lowerConnection(expander_, site, Offers(pool_, program_.ports), selection);
    });
    std::vector<std::pair<const Expr*, const Expr*>> ends;
    ends.reserve(selection.connections.size());
    for (const Connection& connection : selection.connections)
      ends.emplace_back(connection.from.expr, connection.to.expr);
    expander_.setConnectedEnds(std::move(ends));
    expander_.forEach(entity, {Condition},
                      [&](Site site) { lowerCondition(expander_, site, selection.conditions); });
    for (RequestCondition& condition : selection.conditions) {
      refuseArithmeticOnSets(entity.site, *condition.expr, condition.origin, selection);
      condition.expr = withConnectedMembers(*condition.expr, selection, exprs_);
      if (condition.measure)
        condition.measure = withConnectedMembers(*condition.measure, selection, exprs_);
    }
  }

  void refuseOther(Site site, const Expr& expr, SourceRange where) {
    if (anyPart(expr, [other = otherParty(exprs_)](const Expr& part) { return &part == other; }))
      reporter_.report(site, Code::BadValue, where, "a request has no one other party")
          .help("name the pick, as in 'host.Memory'");
  }

  /// It is an error for every binding, which would pass for a request that cannot be met.
  void refuseArithmeticOnSets(Site site, const Expr& expr, SourceRange where, const Selection& selection) {
    auto refuseIfList = [&](const Expr* operand) {
      const Expr& select = operand->op == Op::Scale ? operand->operand(0) : *operand;
      if (select.op != Op::Select || !isChoiceVariable(select.operand(0)))
        return false;
      const auto set = std::ranges::find(selection.choices, &select.operand(0), &Choice::variable);
      if (set == selection.choices.end() || !set->isSet())
        return false;
      reporter_
          .report(site, Code::BadValue, where, "'{}.{}' is a list, with a value for each member", set->name,
                  select.name)
          .help(fmt::format(
              "take its min(), max() or sum(), or go through it, as in 'all(m.{} > 0 for m in {})'",
              select.name, set->name));
      return true;
    };
    anyPart(expr, [&](const Expr& part) {
      const bool takesScalars =
          isUnary(part.op) || (isStrictBinary(part.op) && part.op != Op::Is && part.op != Op::Isnt);
      return takesScalars && llvm::any_of(part.operands, refuseIfList);
    });
  }

  void addAttributes(Entity& entity, Request& request) {
    llvm::SmallMapVector<Symbol, Site, 8> assignments;
    expander_.forEach(entity, {StatementKind::Assignment},
                      [&](Site site) { assignments[site.statement->name.symbol.folded()] = site; });
    AdBuilder ad(arena_);
    ad.set(Symbol("Name"), Value::string(entity.name));
    addRequests(ad, {});
    for (const auto& [key, site] : assignments) {
      const Symbol name = site.statement->name.symbol;
      const Evaluated item = values_.assigned(site);
      if (key.text() == "requirements")
        addRequirements(item, request);
      else
        ad.set(name, values_.forAd(item, Party::Job, name));
    }
    request.ad = withChoices(*ad.finish(), request.choices, arena_);
  }

  /// As in a job ad, a request's `Requirements` must hold with each of its picks as `other`.
  void addRequirements(const Evaluated& item, Request& request) {
    const Expr* requirements = expander_.evaluator().lift(item.value);
    for (const Choice& choice : request.choices)
      if (!choice.isPlace())
        request.conditions.push_back({forEachTaken(choice,
                                                   [&](const Expr* taken) {
                                                     return substituted(*requirements, otherParty(exprs_),
                                                                        taken, exprs_);
                                                   }),
                                      item.syntax->range});
  }

  /// That a test holds for what `choice` takes, or for each member if it is a set.
  const Expr* forEachTaken(const Choice& choice, llvm::function_ref<const Expr*(const Expr*)> testOf) {
    if (!choice.isSet())
      return testOf(choice.variable);
    const Expr* member = exprs_.name(Symbol("each pick"));
    return callOf("all", exprs_.make(Op::For, {choice.variable, exprs_.make(Op::EagerList, testOf(member))},
                                     member->name));
  }

  const Expr* callOf(llvm::StringRef function, llvm::ArrayRef<const Expr*> arguments) {
    return exprs_.call(Symbol(function), arguments, Dialect::Rsl);
  }

  void addTerm(Site site, Request& request, std::optional<Evaluated>& first) {
    const bool maximizes = site.statement->kind == StatementKind::Maximize;
    const Evaluated item =
        values_.evaluated(site, site.statement->value, maximizes ? "maximize" : "minimize");
    const Value value = item.value;
    if (!value.isLate() && !value.isNumber() && !value.isBoolean() && !value.isUndefined())
      return values_.refuse(item, "a number");
    if (first && (value.isLate() || value.isNumber()) && !values_.hasDimension(item, request.dimension))
      return;
    if (!first && !value.dimension().isUnknown() &&
        (value.isLate() || value.isQuantity() || truthOf(value) == Truth::True)) {
      first = item;
      request.dimension = value.dimension();
    }
    const Expr* term = expander_.evaluator().lift(value);
    // As in a job's rank.
    if (request.choices.size() == 1 && !request.choices.front().isSet())
      term = substituted(*term, otherParty(exprs_), request.choices.front().variable, exprs_);
    refuseOther(site, *term, item.syntax->range);
    refuseArithmeticOnSets(site, *term, item.syntax->range, request);
    if (!request.objective) {
      request.objective = term;
      request.maximizes = maximizes;
      request.objectiveOrigin = item.syntax->range;
    }
    terms_.push_back(maximizes == request.maximizes
                         ? term
                         : exprs_.make(Op::Subtract, {exprs_.literal(Value::integer(0)), term}));
  }

  /// A balanced tree, since a loop can give any number of terms.
  const Expr* sumOf(llvm::ArrayRef<const Expr*> terms) {
    const size_t half = terms.size() / 2;
    return half == 0 ? terms.front()
                     : exprs_.make(Op::Add, {sumOf(terms.drop_back(half)), sumOf(terms.take_back(half))});
  }

  void addChoice(Site site, Selection& selection) {
    const Statement& statement = *site.statement;
    const Value variable = expander_.valueAt(site);
    if (!variable.isLate())
      return;
    Choice choice;
    choice.variable = variable.asExpr();
    choice.name = choice.variable->name.text();
    choice.origin = statement.name.range;
    if (const auto first = std::ranges::find(selection.choices, choice.name, &Choice::name);
        first != selection.choices.end())
      return reportNameTakenTwice(reporter_.diagnostics(), choice.name, first->origin, choice.origin);
    // The search goes one call deeper for each.
    if (selection.choices.size() == Limits::Recursion) {
      reporter_
          .report(site, Code::Limit, choice.origin, "there are more than {} picks and places",
                  Limits::Recursion)
          .help("pick many like machines as one set, with 'count'");
      return;
    }

    if (statement.kind == StatementKind::Place) {
      choice.kind = Choice::Kind::Place;
      lowerPlacedComponent(expander_, site, choice);
    } else if (statement.second) {
      readCount(site, choice);
    }
    if (statement.value)
      readDomain(values_.evaluated(site, statement.value, choice.isPlace() ? "on" : "in"), choice, selection);
    else
      choice.domain = firstOffers(pool_.nodes().size());
    selection.choices.push_back(std::move(choice));
  }

  void readCount(Site site, Choice& choice) {
    const ExprSyntax& count = site.statement->second;
    const bool isRange = count.expr->op == Op::Range;
    Evaluated least = values_.evaluated(site, isRange ? count.operands[0] : count, "count");
    Evaluated most = isRange ? values_.evaluated(site, count.operands[1], "count") : least;
    // A range that came through a constant or a parameter is a list by now.
    if (const Value list = least.value; !isRange && list.isEagerList() && !list.asList().empty()) {
      const llvm::ArrayRef<Value> sizes = list.asList();
      for (const auto [offset, size] : llvm::enumerate(sizes))
        if (!size.isInteger() || size.asInteger() - static_cast<int64_t>(offset) != sizes.front().asInteger())
          return values_.refuse(least, "a number or a range");
      least.value = sizes.front();
      most.value = sizes.back();
    }
    choice.kind = Choice::Kind::Set;
    choice.least = values_.wholeNumber(least, MostMembers).value_or(0);
    choice.most = values_.wholeNumber(most, MostMembers).value_or(MostMembers);
    if (choice.most < choice.least)
      reporter_.report(site, Code::BadValue, count.range, "this range is empty: it goes from {} down to {}",
                       choice.least, choice.most);
  }

  OfferId offerOf(Value value) const {
    if (value.isString())
      return OfferId(pool_.findNode(value.asString()).index());
    if (!value.isHandle())
      return {};
    const auto& entity = value.asHandle<Entity>();
    if (entity.is(StatementKind::Resource))
      return OfferId(pool_.nodes().size() + entity.id);
    return entity.is(StatementKind::Node) ? OfferId(entity.id) : OfferId();
  }

  /// The nodes, or the nodes and the resources.
  llvm::ArrayRef<OfferId> firstOffers(size_t count) {
    if (allOffers_.empty())
      allOffers_ =
          arena_.copy(llvm::to_vector(idsBelow<OfferId>(pool_.nodes().size() + pool_.resources().size())));
    // The node that stands in for a scheduler's pool has no attributes to choose by.
    return allOffers_.take_front(count).drop_while([&](OfferId offer) {
      return offer.index() == 0 && !pool_.nodes().empty() && pool_.nodes()[NodeId(0)].isAnywhere;
    });
  }

  void readDomain(const Evaluated& item, Choice& choice, Selection& selection) {
    const Value value = item.value;
    if (value.isEagerList())
      if (const auto known = domains_.find({value.asList().begin(), value.asList().end()});
          known != domains_.end() && !choice.isPlace()) {
        choice.domain = known->second;
        return;
      }
    if (expander_.evaluator().containsLate(value))
      return readLateDomain(item, choice, selection);

    std::vector<OfferId> offers;
    llvm::SmallVector<Value> waiting{value};
    while (!waiting.empty()) {
      const Value next = waiting.pop_back_val();
      if (const std::optional<llvm::ArrayRef<Value>> inner = asRslList(expander_.evaluator(), next))
        llvm::append_range(waiting, *inner);
      else if (const OfferId offer = offers.emplace_back(offerOf(next));
               !offer || (choice.isPlace() && offer.index() >= pool_.nodes().size()))
        return values_.refuse({item.site, item.syntax, next, item.what},
                              choice.isPlace() ? "a node or a list of nodes"
                                               : "a list of nodes or resources");
    }
    llvm::sort(offers);
    offers.erase(llvm::unique(offers), offers.end());
    choice.domain = arena_.copy(offers);
    if (value.isEagerList())
      domains_[{value.asList().begin(), value.asList().end()}] = choice.domain;
  }

  /// What depends on other choices is a condition on a choice among everything.
  void readLateDomain(const Evaluated& item, Choice& choice, Selection& selection) {
    const Expr* among = expander_.evaluator().lift(item.value);
    choice.domain = firstOffers(pool_.nodes().size() + (choice.isPlace() ? 0 : pool_.resources().size()));
    const auto other = std::ranges::find(selection.choices, among, &Choice::variable);
    if (choice.isPlace() && other != selection.choices.end() && !other->isSet()) {
      choice.beside = other - selection.choices.begin();
      selection.conditions.push_back({exprs_.make(Op::Equal, {choice.variable, among}), item.syntax->range});
      return;
    }
    const Expr* test = forEachTaken(choice, [&](const Expr* taken) {
      return callOf("member", {taken, callOf("flatten", exprs_.make(Op::EagerList, among))});
    });
    selection.conditions.push_back({test, item.syntax->range});
  }

  Expander& expander_;
  Reporter& reporter_;
  ValueReader values_;
  Arena& arena_;
  ExprPool& exprs_;
  const Pool& pool_;
  Program& program_;

  llvm::ArrayRef<OfferId> allOffers_;
  /// By the list that it was made from, since many picks share a long one.
  llvm::DenseMap<std::pair<const Value*, const Value*>, llvm::ArrayRef<OfferId>> domains_;
  /// Of the objective at hand.
  std::vector<const Expr*> terms_;
};

} // namespace

void lowerRequests(Expander& expander, const LoadedProgram& loaded, const Pool& pool, Program& program) {
  RequestLowering(expander, pool, program).lowerAll(loaded);
}

} // namespace rsl
