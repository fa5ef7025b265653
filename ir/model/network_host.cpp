#include "ir/model/network_host.h"

namespace rsl {

std::optional<size_t> networkFunctionArity(Symbol name) {
  const llvm::StringRef key = name.folded().text();
  if (key == "latency" || key == "bandwidth" || key == "hops")
    return 2;
  return key == "links" ? std::optional<size_t>(1) : std::nullopt;
}

std::optional<Value> NetworkHost::call(Evaluator& evaluator, const Expr& call, const Scope* scope) {
  if (call.builtin || networkFunctionArity(call.name) != call.operands.size())
    return std::nullopt;
  llvm::SmallVector<Value, 2> places;
  for (const Expr* operand : call.operands)
    places.push_back(evaluator.eval(*operand, scope));
  return apply(evaluator, call.name, places);
}

Value NetworkHost::apply(Evaluator& evaluator, Symbol function, llvm::ArrayRef<Value> places) const {
  const Pool& pool = network_.pool();
  llvm::SmallVector<ZoneId, 2> zones;
  for (const Value place : places) {
    if (const NodeId node = place.isAd() ? pool.findNode(place.asAd()) : NodeId())
      zones.push_back(pool.nodes()[node].zone);
    else if (!place.isString() || !zones.emplace_back(pool.findZone(place.asString())))
      return place.isExceptional() ? place : Value::error();
  }

  return zones.size() == 1 ? linksOf(zones.front(), evaluator.arena())
                           : measureRoute(network_.route(zones[0], zones[1]), function);
}

Value NetworkHost::linksOf(ZoneId zone, Arena& arena) const {
  llvm::SmallVector<Value> ads;
  for (const LinkId link : network_.linksAt(zone))
    ads.push_back(Value::ad(network_.pool().links()[link].ad));
  return Value::list(arena.copy(ads));
}

Value measureRoute(const Route& route, Symbol function) {
  const llvm::StringRef key = function.folded().text();
  if (!route.exists)
    return Value::undefined();
  if (key == "hops")
    return Value::integer(route.hops);
  return Value::real(key == "latency" ? route.latency : std::min(route.bandwidth, WidestBandwidth));
}

} // namespace rsl
