#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>

namespace rsl {

/// Steele, Lea and Flood's generator: small, fast, and the same with every standard library.
/// Draw only once in an expression: compilers differ in the order of operands, and plans must not.
class SplitMix {
public:
  /// Each worker of each round of a search gets a stream of its own.
  SplitMix(uint64_t seed, uint64_t worker, uint64_t round) : state_(seed) {
    state_ = next() ^ worker;
    state_ = next() ^ round;
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  /// `count` is less than 2^32.
  size_t below(size_t count) { return ((next() >> 32) * count) >> 32; }
  double between(double low, double high) {
    return low + ((high - low) * static_cast<double>(next() >> 11) * 0x1p-53);
  }
  bool chance(double probability) { return between(0, 1) < probability; }
  template <typename T>
  const T& among(llvm::ArrayRef<T> items) {
    return items[below(items.size())];
  }

private:
  uint64_t state_;
};

} // namespace rsl
