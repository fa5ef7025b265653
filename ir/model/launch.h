// How a component is started, for the back ends.
#pragma once

#include "ir/model/settings.h"

#include <optional>
#include <set>

namespace rsl {

/// Its expressions read the node as `TARGET`, and each input by the name of its port.
struct Launch {
  struct Attribute {
    /// Null if the component lacks it.
    const Expr* expr = nullptr;
    SourceRange origin = {};
  };
  struct Input {
    Symbol port;
    Symbol interface;
  };

  Attribute image;
  Attribute run;
  Attribute port;
  Attribute env;
  /// Where a given is reached, if that is outside the cluster.
  Attribute host;
  Settings settings;

  std::vector<Input> inputs;
  /// The interfaces that it implements.
  std::vector<Symbol> outputs;
};

/// Which of `providers` feeds an input in a request: the one that has a connection to the reader, else the
/// only one, else one that has a connection from it.
inline std::optional<size_t> chooseProvider(size_t reader, llvm::ArrayRef<size_t> providers,
                                            const std::set<std::pair<size_t, size_t>>& connections) {
  for (const size_t provider : providers)
    if (connections.contains({provider, reader}))
      return provider;
  for (const size_t provider : providers)
    if (providers.size() == 1 || connections.contains({reader, provider}))
      return provider;
  return std::nullopt;
}

} // namespace rsl
