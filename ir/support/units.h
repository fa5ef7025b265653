// Dimensions and units. A quantity is held in base units: seconds, bytes and the program's currency.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace rsl {

/// The exponents of time, data and money.
struct Dimension {
  int8_t time = 0;
  int8_t data = 0;
  int8_t money = 0;

  /// That of an attribute which nothing declares or assigns. It fits every other.
  static constexpr Dimension unknown() { return {std::numeric_limits<int8_t>::min(), 0, 0}; }

  constexpr bool operator==(const Dimension&) const = default;
  constexpr bool isPlain() const { return *this == Dimension(); }
  constexpr bool isUnknown() const { return *this == unknown(); }

  Dimension operator*(Dimension other) const;
  Dimension operator/(Dimension other) const;
};

namespace dimensions {
constexpr Dimension Plain{};
constexpr Dimension Time{1, 0, 0};
constexpr Dimension Data{0, 1, 0};
constexpr Dimension Money{0, 0, 1};
constexpr Dimension Bandwidth{-1, 1, 0};
constexpr Dimension MoneyPerTime{-1, 0, 1};
constexpr Dimension MoneyPerData{0, -1, 1};
} // namespace dimensions

/// A unit is `numerator / denominator` base units. Two exact factors make `20 ms` exactly 0.02 s.
struct Unit {
  Dimension dimension;
  double numerator = 1;
  double denominator = 1;
  /// "USD" for both `USD` and `USD/h`; empty for a unit without money.
  llvm::StringRef currency;

  double toBase(double amount) const { return amount * numerator / denominator; }
  double fromBase(double amount) const { return amount * denominator / numerator; }
};

constexpr double KiB = 1024;
constexpr double MiB = 1024 * KiB;

/// Reads `GiB` or `USD/h`.
std::optional<Unit> parseUnit(llvm::StringRef text);

/// The unit that `text` (`gb`, `G`, `hours`) was probably meant to be, or empty.
std::string guessUnit(llvm::StringRef text);

/// The name of a simple unit such as `MiB`; empty for one of two parts.
llvm::StringRef nameOfUnit(const Unit& unit);

struct Quantity {
  double baseAmount = 0;
  Unit unit;
};

/// Reads `90min` or `0.5 USD/h`, as typed in a flag.
std::optional<Quantity> parseQuantity(llvm::StringRef text);

/// "a time", "a size", "a plain number".
std::string describe(Dimension dimension);

/// A unit to show in advice for that dimension, such as "GiB"; empty if it has none.
llvm::StringRef typicalUnit(Dimension dimension);

/// Rounded figures for people: "1 h 20 min", "1.5 GiB", "0.0316 USD".
std::string formatDuration(double seconds);
std::string formatBytes(double bytes);
std::string formatMoney(double amount, llvm::StringRef currency);

} // namespace rsl
