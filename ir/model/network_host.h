#pragma once

#include "ir/model/network.h"

namespace rsl {

/// Whether `name` is `latency`, `bandwidth`, `hops` or `links`; if so, how many arguments it takes.
std::optional<size_t> networkFunctionArity(Symbol name);

/// What `bandwidth()` gives for a route without a limit.
constexpr double WidestBandwidth = 1e18;

/// What `latency`, `bandwidth` or `hops` gives for a route.
Value measureRoute(const Route& route, Symbol function);

/// Answers the network's functions in the IR's expressions. A place is a node's ad, or the name of a node
/// or a zone. Results are in base units, and undefined where there is no route.
class NetworkHost final : public Host {
public:
  explicit NetworkHost(const Network& network) : network_(network) {}

  std::optional<Value> call(Evaluator& evaluator, const Expr& call, const Scope* scope) override;
  /// `function` is one of the four, with the right number of `places`.
  Value apply(Evaluator& evaluator, Symbol function, llvm::ArrayRef<Value> places) const;
  Value linksOf(ZoneId zone, Arena& arena) const;

private:
  const Network& network_;
};

} // namespace rsl
