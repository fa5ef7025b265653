#pragma once

#include "ir/expr/ad.h"

#include <array>

namespace rsl {

/// The ads that HTCondor puts around a matched pair. Each party is inside a context, which has `TARGET`
/// and its like, and both contexts are inside the root, which has `LEFT` and `RIGHT`.
class MatchFrame {
public:
  MatchFrame();
  MatchFrame(const MatchFrame&) = delete;
  MatchFrame& operator=(const MatchFrame&) = delete;

  void enclose(const Ad& left, const Ad& right);

  const Ad& leftContext() const { return leftContext_; }
  const Ad& rightContext() const { return rightContext_; }

  /// Whether a context or the root has an attribute of that name.
  static bool defines(Symbol name);

private:
  std::array<Value, 9> rootValues_;
  Ad root_;
  Ad leftContext_;
  Ad rightContext_;
};

} // namespace rsl
