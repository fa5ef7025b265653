#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <random>

namespace rsl::test {

/// The same numbers for a seed with every standard library.
class Dice {
public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  /// Both ends included.
  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool oneIn(int times) { return between(1, times) == 1; }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }

private:
  std::mt19937_64 engine_;
};

} // namespace rsl::test
