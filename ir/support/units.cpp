#include "ir/support/units.h"

#include "ir/support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>

namespace rsl {
namespace {

using namespace dimensions;

struct NamedUnit {
  llvm::StringRef name;
  Unit unit;
  /// Spellings from elsewhere, in lower case, each between spaces.
  llvm::StringRef mistakes;
};

constexpr NamedUnit NamedUnits[] = {
    {"us", {Time, 1, 1e6, ""}, " usec "},
    {"ms", {Time, 1, 1e3, ""}, " msec "},
    {"s", {Time, 1, 1, ""}, " sec secs second seconds "},
    {"min", {Time, 60, 1, ""}, " mins minute minutes "},
    {"h", {Time, 3600, 1, ""}, " hr hrs hour hours "},
    {"d", {Time, 86400, 1, ""}, " day days "},
    {"B", {Data, 1, 1, ""}, " byte bytes "},
    {"kB", {Data, 1e3, 1, ""}, ""},
    {"MB", {Data, 1e6, 1, ""}, ""},
    {"GB", {Data, 1e9, 1, ""}, ""},
    {"TB", {Data, 1e12, 1, ""}, ""},
    {"KiB", {Data, KiB, 1, ""}, " k ki "},
    {"MiB", {Data, MiB, 1, ""}, " mi "},
    {"GiB", {Data, 1024 * MiB, 1, ""}, " g gi "},
    {"TiB", {Data, 1024 * 1024 * MiB, 1, ""}, " t ti "},
    {"bit", {Data, 1, 8, ""}, " bits "},
    {"kbit", {Data, 1e3, 8, ""}, ""},
    {"Mbit", {Data, 1e6, 8, ""}, ""},
    {"Gbit", {Data, 1e9, 8, ""}, ""},
    {"USD", {Money, 1, 1, "USD"}, " dollars "},
    {"EUR", {Money, 1, 1, "EUR"}, " euros "},
    {"SU", {Money, 1, 1, "SU"}, ""},
};

struct NamedDimension {
  Dimension dimension;
  llvm::StringRef description;
  llvm::StringRef typicalUnit;
};

constexpr NamedDimension NamedDimensions[] = {
    {Plain, "a plain number", ""},
    {Time, "a time", "s"},
    {Data, "a size", "MiB"},
    {Money, "an amount of money", "USD"},
    {Bandwidth, "a bandwidth", "MB/s"},
    {MoneyPerTime, "a price for time", "USD/h"},
    {MoneyPerData, "a price for data", "USD/GB"},
};

const Unit* findUnit(llvm::StringRef name) {
  const auto* found = llvm::find_if(NamedUnits, [&](const NamedUnit& named) { return named.name == name; });
  return found == std::end(NamedUnits) ? nullptr : &found->unit;
}

const NamedDimension* findDimension(Dimension dimension) {
  const auto* found =
      llvm::find_if(NamedDimensions, [&](auto& named) { return named.dimension == dimension; });
  return found == std::end(NamedDimensions) ? nullptr : found;
}

Dimension combine(Dimension a, Dimension b, int sign) {
  if (a.isUnknown() || b.isUnknown())
    return Dimension::unknown();
  auto add = [&](int x, int y) { return static_cast<int8_t>(std::clamp(x + (sign * y), -127, 127)); };
  return {add(a.time, b.time), add(a.data, b.data), add(a.money, b.money)};
}

/// `value` to `digits` significant digits, or whole if it has more before the point; never an exponent.
std::string significant(double value, int digits) {
  if (value == 0 || !std::isfinite(value))
    return shortestText(value);
  const int decimals =
      std::clamp(digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 15);
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  return decimals == 0 ? text : llvm::StringRef(text).rtrim('0').rtrim('.').str();
}

} // namespace

Dimension Dimension::operator*(Dimension other) const { return combine(*this, other, 1); }
Dimension Dimension::operator/(Dimension other) const { return combine(*this, other, -1); }

std::optional<Unit> parseUnit(llvm::StringRef text) {
  const auto [aboveName, belowName] = text.split('/');
  const Unit* above = findUnit(aboveName);
  if (!above)
    return std::nullopt;
  if (aboveName.size() == text.size())
    return *above;
  const Unit* below = findUnit(belowName);
  if (!below)
    return std::nullopt;
  return Unit{above->dimension / below->dimension, above->numerator * below->denominator,
              above->denominator * below->numerator,
              above->currency.empty() ? below->currency : above->currency};
}

std::string guessUnit(llvm::StringRef text) {
  if (const auto [above, below] = text.split('/'); !below.empty()) {
    const std::string first = guessUnit(above);
    const std::string second = below.contains('/') ? "" : guessUnit(below);
    return first.empty() || second.empty() ? "" : first + "/" + second;
  }
  if (text == "M" || text == "m")
    return text == "M" ? "MiB" : "min";
  if (text.ends_with("bps"))
    return guessUnit((text.drop_back(3) + "bit/s").str());
  for (const NamedUnit& named : NamedUnits)
    if (named.name.equals_insensitive(text) || named.mistakes.contains(" " + text.lower() + " "))
      return named.name.str();
  return "";
}

llvm::StringRef nameOfUnit(const Unit& unit) {
  for (const NamedUnit& named : NamedUnits)
    if (named.unit.dimension == unit.dimension && named.unit.toBase(1) == unit.toBase(1))
      return named.name;
  return "";
}

std::optional<Quantity> parseQuantity(llvm::StringRef text) {
  text = text.trim();
  double amount = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), amount);
  if (error != std::errc() || !std::isfinite(amount))
    return std::nullopt;
  const std::optional<Unit> unit = parseUnit(text.drop_front(rest - text.begin()).ltrim());
  if (!unit)
    return std::nullopt;
  return Quantity{unit->toBase(amount), *unit};
}

std::string describe(Dimension dimension) {
  if (const NamedDimension* named = findDimension(dimension))
    return named->description.str();
  std::string text = "a quantity in";
  for (const auto& [name, exponent] :
       {std::pair("money", dimension.money), std::pair("B", dimension.data), std::pair("s", dimension.time)})
    if (exponent != 0)
      text += exponent == 1 ? fmt::format(" {}", name) : fmt::format(" {}^{}", name, exponent);
  return text;
}

llvm::StringRef typicalUnit(Dimension dimension) {
  const NamedDimension* named = findDimension(dimension);
  return named ? named->typicalUnit : "";
}

std::string formatDuration(double seconds) {
  if (seconds < 120 || seconds > 1e15)
    return significant(seconds, 4) + " s";
  auto twoUnits = [&](double small, int64_t ratio, llvm::StringRef largeName, llvm::StringRef smallName) {
    const int64_t count = std::llround(seconds / small);
    const std::string large = fmt::format("{} {}", count / ratio, largeName);
    return count % ratio == 0 ? large : fmt::format("{} {} {}", large, count % ratio, smallName);
  };
  if (seconds < 3600)
    return twoUnits(1, 60, "min", "s");
  return seconds < 2 * 86400 ? twoUnits(60, 60, "h", "min") : twoUnits(3600, 24, "d", "h");
}

std::string formatBytes(double bytes) {
  // A size written in decimal units comes back in them.
  const bool decimal = std::fmod(bytes, 1000) == 0 && std::fmod(bytes, MiB) != 0;
  static constexpr llvm::StringRef Names[2][5] = {{"B", "KiB", "MiB", "GiB", "TiB"},
                                                  {"B", "kB", "MB", "GB", "TB"}};
  const double step = decimal ? 1000 : KiB;
  size_t power = 0;
  for (; bytes >= step && power < 4; ++power)
    bytes /= step;
  return fmt::format("{} {}", significant(bytes, 4), Names[decimal ? 1 : 0][power]);
}

std::string formatMoney(double amount, llvm::StringRef currency) {
  const std::string figure = amount >= 10 ? fmt::format("{:.2f}", amount) : significant(amount, 4);
  return currency.empty() ? figure : fmt::format("{} {}", figure, currency);
}

} // namespace rsl
