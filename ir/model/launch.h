// How a component is started, for the back ends.
#pragma once

#include "ir/model/settings.h"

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

} // namespace rsl
