#pragma once

#include <cstddef>
#include <cstdint>

namespace rsl {

/// What keeps bad input from exhausting the stack, the memory or the user. All are well above real use.
struct Limits {
  /// Brackets, blocks and prefix operators inside each other.
  static inline uint32_t Nesting = 500;
  /// The height of an expression's tree; `a || b || c` has height 3.
  static inline uint32_t ExpressionHeight = 5000;
  /// Calls of functions, or uses of recipes, inside each other.
  static inline uint32_t Recursion = 2000;
  /// The evaluator's own recursion, which `StackBytes` holds with room to spare.
  static inline uint32_t EvaluationDepth = 20000;
  static inline size_t StackBytes = size_t{96} << 20;
  static inline size_t WorkerStackBytes = size_t{32} << 20;

  static inline size_t ListLength = 20'000'000;
  static inline size_t StringBytes = size_t{64} << 20;
  /// Steps of backtracking, and the memory for them, in one search by a regular expression.
  static inline uint32_t RegexpSteps = 10'000'000;
  static inline size_t RegexpBytes = size_t{256} << 20;
  /// Steps of evaluation, and bytes of values and frames, in one expansion.
  static inline uint64_t ExpansionSteps = 400'000'000;
  static inline size_t ExpansionBytes = size_t{1536} << 20;
  /// What a compressed file may unpack to.
  static inline size_t UnpackedBytes = size_t{512} << 20;

  /// Beyond this, a string's length or the stack's size would not fit 32 bits.
  static constexpr uint32_t LargestFactor = 32;

  /// Multiplies them all. Call it once, before the thread that needs `StackBytes` starts.
  static void raise(uint32_t factor) {
    auto multiply = [&](auto&... limits) { ((limits *= factor), ...); };
    multiply(Nesting, ExpressionHeight, Recursion, EvaluationDepth, StackBytes, WorkerStackBytes, ListLength,
             StringBytes, RegexpSteps, RegexpBytes, ExpansionSteps, ExpansionBytes, UnpackedBytes);
  }
};

/// A time, a size, a price or a speed is 0 or between these, so that no sum, product or quotient in a plan
/// can overflow.
constexpr double SmallestFigure = 1e-30;
constexpr double LargestFigure = 1e30;

} // namespace rsl
