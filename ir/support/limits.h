#pragma once

#include <cstddef>
#include <cstdint>

namespace rsl {

/// What keeps bad input from exhausting the stack, the memory or the user. All are well above real use.
struct Limits {
  /// Brackets, blocks and prefix operators inside each other.
  static constexpr uint32_t Nesting = 500;
  /// The height of an expression's tree; `a || b || c` has height 3.
  static constexpr uint32_t ExpressionHeight = 5000;
  /// Calls of functions, or uses of recipes, inside each other.
  static constexpr uint32_t Recursion = 2000;
  /// The evaluator's own recursion, which `StackBytes` holds with room to spare.
  static constexpr uint32_t EvaluationDepth = 20000;
  static constexpr size_t StackBytes = size_t{96} << 20;
  static constexpr size_t WorkerStackBytes = size_t{32} << 20;

  static constexpr size_t ListLength = 20'000'000;
  static constexpr size_t StringBytes = size_t{64} << 20;
  /// Steps of evaluation, and bytes of values and frames, in one expansion.
  static constexpr uint64_t ExpansionSteps = 400'000'000;
  static constexpr size_t ExpansionBytes = size_t{1536} << 20;
};

} // namespace rsl
