#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdlib>
#include <random>
#include <string>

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

/// How many seeds a property is tried on: more with RSLC_SEEDS, after a change to a search.
inline unsigned seedCount(unsigned usual) {
  const char* asked = std::getenv("RSLC_SEEDS");
  return asked ? std::stoul(asked) : usual;
}

} // namespace rsl::test
