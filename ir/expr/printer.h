// Values and expressions as text.
#pragma once

#include "ir/expr/expr.h"

#include <string>

namespace rsl {

enum class PrintStyle : uint8_t {
  /// Byte for byte as HTCondor prints, with reals as `1.500000000000000E+00`.
  HTCondor,
  /// Likewise, with a line for each part of a list or an ad, as `unparse()` gives.
  HTCondorIndented,
  /// As a person would write it. It reads back exactly, as a ClassAd if it has no RSL form.
  Source,
};

std::string toText(const Expr& expr, PrintStyle style = PrintStyle::Source);
std::string toText(Value value, PrintStyle style = PrintStyle::Source);

} // namespace rsl
