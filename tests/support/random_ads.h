// Seeded ClassAd text, with the types, the absences and the cycles that real pools only rarely have.
#pragma once

#include <initializer_list>
#include <random>
#include <string>

namespace rsl::test {

class RandomAds {
public:
  explicit RandomAds(unsigned seed) : random_(seed) {}

  std::string expression(int depth);
  /// Ads in the long form. Like real ones, they share many of their clauses.
  std::string ads(size_t count, const std::string& namePrefix);

private:
  size_t below(size_t limit) { return random_() % limit; }
  std::string oneOf(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string literal();
  std::string reference();
  std::string clause();

  std::mt19937 random_;
};

} // namespace rsl::test
