#include "ir/model/request_evaluator.h"

#include "ir/expr/builtins/builtin.h"
#include "ir/expr/operators.h"
#include "ir/model/rewriting.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rsl {
namespace {

/// Marks the part of a handle as a stand-in, which differs from every other until machines have numbers.
constexpr uint32_t UnnumberedBit = 1U << 31;

void collectMachines(llvm::ArrayRef<Value> values,
                     llvm::SmallVectorImpl<std::pair<const char*, uint32_t>>& found) {
  for (const Value value : values) {
    if (value.isEagerList() || value.isAd())
      collectMachines(value.isAd() ? value.asAd().values() : value.asList(), found);
    else if (value.isHandle() && value.part() != 0)
      found.emplace_back(&value.asHandle<char>(), value.part());
  }
}

} // namespace

std::optional<double> Evaluation::number() const {
  return countsAsNumber(value) && std::isfinite(value.asReal()) ? std::optional(value.asReal())
                                                                : std::nullopt;
}

RequestEvaluator::RequestEvaluator(const RequestProblem& problem)
    : problem_(problem), hasOneWayLinks_(std::ranges::any_of(problem.offers.pool().links(), &Link::oneWay)),
      evaluator_(problem.environment, scratch_, this) {
  for (const Connection& connection : problem.request.connections)
    unbindPaths(connection);
  for (const auto& [offer, ports] : problem.offers.ports())
    for (const Connection& connection : ports.connections)
      unbindPaths(connection);
  for (const Choice& choice : problem.request.choices)
    if (choice.previous)
      previous_[choice.variable] = *choice.previous;
}

/// An offer's handle is its address in the pool.
Value RequestEvaluator::handleOf(OfferId offer, uint32_t part) const {
  const Pool& pool = problem_.offers.pool();
  if (const Node* node = problem_.offers.nodeOf(offer))
    return Value::handle(const_cast<Node*>(node), part);
  return Value::handle(const_cast<Resource*>(&pool.resources()[offer.index() - pool.nodes().size()]), part);
}

/// One of several machines is a part of its offer, from 1 on. An only machine is the offer itself.
Value RequestEvaluator::handleOf(OfferUnit unit) {
  if (problem_.offers.unitsOf(unit.offer) <= 1)
    return handleOf(unit.offer);
  hasBoundOneOfSeveral_ = true;
  return handleOf(unit.offer, unit.machine == OfferUnit::Unnumbered ? UnnumberedBit | ++unnumberedHandles_
                                                                    : unit.machine + 1);
}

void RequestEvaluator::compares(llvm::ArrayRef<Value> values) {
  if (!hasBoundOneOfSeveral_)
    return;
  llvm::SmallVector<std::pair<const char*, uint32_t>> machines;
  collectMachines(values, machines);
  llvm::sort(machines);
  for (const auto [first, second] :
       llvm::zip(machines, llvm::ArrayRef(machines).drop_front(!machines.empty()))) {
    if (first.first != second.first)
      continue;
    ++machineReads_;
    if (first.second != second.second && (second.second & UnnumberedBit) != 0)
      unsettled();
  }
}

Value RequestEvaluator::moved(const Expr& call, const Scope* scope) {
  const auto previous = previous_.find(call.operands.front());
  if (previous == previous_.end())
    return Value::integer(0);
  const Value now = evaluator_.eval(call.operand(0), scope);
  if (!now.isHandle())
    return now;
  if (offerOf(now) != previous->second.offer)
    return Value::integer(1);
  machineReads_ += now.part() != 0 ? 1 : 0;
  if ((now.part() & UnnumberedBit) != 0)
    return unsettled();
  return Value::integer(std::max(now.part(), 1U) - 1 == previous->second.machine ? 0 : 1);
}

OfferId RequestEvaluator::offerOf(Value value) const {
  if (!value.isHandle())
    return {};
  const Pool& pool = problem_.offers.pool();
  const void* address = &value.asHandle<char>();
  const llvm::ArrayRef<Resource> resources = pool.resources();
  if (std::less_equal<>()(resources.begin(), address) && std::less<>()(address, resources.end()))
    return OfferId(pool.nodes().size() + (static_cast<const Resource*>(address) - resources.begin()));
  return OfferId(static_cast<const Node*>(address) - &pool.nodes()[NodeId(0)]);
}

ZoneId RequestEvaluator::zoneOf(Value place) const {
  if (place.isString())
    return problem_.offers.pool().findZone(place.asString());
  return place.isHandle() ? problem_.offers.zoneOf(offerOf(place)) : ZoneId();
}

void RequestEvaluator::bind(const Expr& variable, OfferId offer) {
  bound_[&variable].members.assign(1, handleOf({offer, OfferUnit::Unnumbered}));
}

void RequestEvaluator::bindSet(const Expr& variable, llvm::ArrayRef<OfferId> members) {
  BoundChoice& bound = bound_[&variable];
  bound.isSet = true;
  bound.members.clear();
  for (const OfferId member : members)
    bound.members.push_back(handleOf({member, OfferUnit::Unnumbered}));
}

void RequestEvaluator::bind(const Choice& choice, llvm::ArrayRef<OfferUnit> units) {
  llvm::SmallVector<OfferUnit, 4> ascending(units);
  llvm::sort(ascending);
  BoundChoice& bound = bound_[choice.variable];
  bound.isSet = choice.isSet();
  bound.members.clear();
  for (const OfferUnit unit : ascending)
    bound.members.push_back(handleOf(unit));
}

void RequestEvaluator::bindPath(const Connection& connection, ZoneId from, ZoneId to,
                                llvm::ArrayRef<LinkId> links) {
  Route route{.exists = true, .hops = static_cast<uint32_t>(links.size())};
  for (const LinkId id : links) {
    const Link& link = problem_.offers.pool().links()[id];
    route.latency += link.latency;
    route.bandwidth = std::min(route.bandwidth, link.bandwidth);
  }
  BoundPaths& bound = paths_[{connection.from.expr, connection.to.expr}];
  if (std::exchange(bound.connection, &connection) != &connection)
    bound.routes.clear();
  Route& worst = bound.routes.try_emplace({from.index(), to.index()}, route).first->second;
  worst = {true, std::max(worst.hops, route.hops), std::max(worst.latency, route.latency),
           std::min(worst.bandwidth, route.bandwidth)};
}

void RequestEvaluator::unbindPaths(const Connection& connection) {
  BoundPaths& bound = paths_[{connection.from.expr, connection.to.expr}];
  bound.connection = nullptr;
  bound.routes.clear();
}

Evaluation RequestEvaluator::read(const Expr& expr, AdPair pair, const Ad& scope) {
  scratch_.reset();
  isSettled_ = true;
  pair_ = pair;
  evaluator_.pair(pair.first, pair.second);
  const Value value = evaluator_.evaluate(expr, &scope);
  return {value, isSettled_};
}

Evaluation RequestEvaluator::evaluate(const Expr& expr, const Standpoint& standpoint) {
  const Expr*& lenient = forgiving_[&expr];
  if (!lenient)
    lenient = forgiving(expr, problem_.environment.exprs);
  if (!standpoint.owner)
    return read(*lenient, {problem_.request.ad, nullptr}, *problem_.request.ad);
  const Ad& own = problem_.offers.adOf(standpoint.owner);
  return read(*lenient, {&viewOf(*standpoint.pickedBy, standpoint.picker), &own}, own);
}

Evaluation RequestEvaluator::evaluateStrictly(const Expr& expr) {
  const llvm::SaveAndRestore strict(isStrict_, true);
  return evaluate(expr);
}

Evaluation RequestEvaluator::objective() {
  const Expr* sum = problem_.request.objective;
  return sum ? evaluateStrictly(*sum) : Evaluation{Value::integer(0)};
}

/// What an offer sees as `other`: the request, under the resource whose port takes it, under the port itself.
const Ad& RequestEvaluator::viewOf(const Choice& choice, OfferId picker) {
  if (!picker && !choice.extras)
    return *problem_.request.ad;
  const Ad*& view = views_[&choice];
  if (!view) {
    AdBuilder builder(viewArena_);
    addLayers(builder,
              {problem_.request.ad, picker ? &problem_.offers.adOf(picker) : nullptr, choice.extras});
    view = builder.finish();
  }
  return *view;
}

Evaluation RequestEvaluator::policyOf(OfferId offer, const Choice& choice, OfferId picker) {
  static const Symbol requirements("Requirements");
  const Ad& ad = problem_.offers.adOf(offer);
  const Value* policy = choice.heedsPolicies ? ad.find(requirements) : nullptr;
  if (!policy || !policy->isCode())
    return {policy ? *policy : Value::boolean(true)};
  return read(*policy->asExpr(), {&viewOf(choice, picker), &ad}, ad);
}

std::optional<SourceRange> RequestEvaluator::place(const Choice& choice, const Standpoint& standpoint,
                                                   ChangedAttributes& machine) {
  const llvm::SaveAndRestore<const ChangedAttributes*> current(machine_, &machine);
  for (const RequestCondition& condition : choice.conditions)
    if (!evaluate(*condition.expr, standpoint).holds())
      return condition.origin;
  ChangedAttributes after = machine;
  for (const PlaceEffect& effect : choice.effects) {
    const Evaluation reading = evaluate(*effect.value, standpoint);
    if (!reading.number() && !reading.value.isString())
      return effect.origin;
    llvm::erase_if(after, [&](const auto& each) { return each.first.sameIgnoringCase(effect.attribute); });
    // A symbol's text outlives the evaluation.
    after.emplace_back(effect.attribute, reading.value.isString()
                                             ? Value::string(Symbol(reading.value.asString()).text())
                                             : reading.value);
  }
  machine = std::move(after);
  return std::nullopt;
}

Value RequestEvaluator::unsettled() {
  isSettled_ = false;
  ++unsettledReads_;
  return Value::undefined();
}

std::optional<Value> RequestEvaluator::call(Evaluator& /*evaluator*/, const Expr& call, const Scope* scope) {
  if (!call.builtin)
    return networkFunctionArity(call.name) == call.operands.size() ? callNetwork(call, scope)
                                                                   : Value::error();
  if (isChoiceVariable(call)) {
    const auto found = bound_.find(&call);
    if (found == bound_.end())
      return unsettled();
    return found->second.isSet ? Value::list(found->second.members) : found->second.members.front();
  }
  if (const OfferId offer = offerIn(call))
    return handleOf(offer);
  if (isCurrentAttribute(call))
    return currentAttribute(call, scope);
  if (isMoved(call))
    return moved(call, scope);
  if (isStrict(call)) {
    const llvm::SaveAndRestore strict(isStrict_, true);
    return evaluator_.eval(call.operand(0), scope);
  }
  if (isStrict_ && call.builtin->arguments == Arguments::Aggregated && call.operands.size() == 1)
    return strictAggregate(call, scope);
  return std::nullopt;
}

Value RequestEvaluator::strictAggregate(const Expr& call, const Scope* scope) {
  const Value list = evaluator_.eval(call.operand(0), scope);
  if (!call.builtin->takes(1))
    return Value::error();
  if (list.isEagerList() && std::ranges::any_of(list.asList(), &Value::isUndefined))
    return Value::undefined();
  return call.builtin->function({evaluator_, call, scope, list});
}

Value RequestEvaluator::currentAttribute(const Expr& call, const Scope* scope) {
  if (!machine_)
    return unsettled();
  for (const auto& [name, value] : *machine_)
    if (name.sameIgnoringCase(call.name))
      return value;
  return evaluator_.select(evaluator_.eval(call.operand(0), scope), call.name, call);
}

/// Where every link goes both ways it is found from the end that the program names, since the other one may
/// be any of a great many.
const Route& RequestEvaluator::defaultRoute(const Expr& call, ZoneId from, ZoneId to) const {
  if (isNamedPlace(call.operand(1)) && !isNamedPlace(call.operand(0)) && !hasOneWayLinks_)
    std::swap(from, to);
  return problem_.network.route(from, to);
}

Value RequestEvaluator::callNetwork(const Expr& call, const Scope* scope) {
  llvm::SmallVector<ZoneId, 2> zones;
  for (const Expr* operand : call.operands) {
    const Value place = evaluator_.eval(*placeOf(*operand), scope);
    if (!zones.emplace_back(zoneOf(place)))
      return place.isExceptional() ? place : Value::error();
  }
  if (zones.size() == 1)
    return NetworkHost(problem_.network).linksOf(zones.front(), scratch_);
  const auto bound = paths_.find({connectedEndOf(call.operand(0)), connectedEndOf(call.operand(1))});
  if (bound == paths_.end() || zones[0] == zones[1])
    return measureRoute(defaultRoute(call, zones[0], zones[1]), call.name);
  const auto path = bound->second.routes.find({zones[0].index(), zones[1].index()});
  return path == bound->second.routes.end() ? unsettled() : measureRoute(path->second, call.name);
}

/// An offer's own expressions are ClassAd text, with the request as their other party.
Value RequestEvaluator::member(Value handle, Symbol name, const Expr& /*where*/) {
  static const Symbol zoneName("zone");
  const OfferId offer = offerOf(handle);
  const Ad& ad = problem_.offers.adOf(offer);
  const Value* stored = ad.find(name);
  if (!stored && name.folded() == zoneName && problem_.offers.nodeOf(offer))
    return Value::string(problem_.offers.pool().zones()[problem_.offers.zoneOf(offer)]);
  if (!stored || !stored->isCode())
    return stored ? *stored : Value::undefined();

  const llvm::SaveAndRestore lenient(isStrict_, false);
  const AdPair outer = std::exchange(pair_, {problem_.request.ad, &ad});
  evaluator_.pair(pair_.first, pair_.second);
  Value value = evaluator_.force(ad, *stored);
  if (value.isList())
    value = Value::list(evaluator_.elements(value));
  pair_ = outer;
  evaluator_.pair(pair_.first, pair_.second);
  return value;
}

} // namespace rsl
