// Scalars for the JSON that rslc writes. llvm::json would print 0.1 as 0.10000000000000001.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace rsl {

/// A quoted string; bytes that are not UTF-8 become U+FFFD.
std::string jsonString(llvm::StringRef text);

/// The shortest real that reads back exactly, or `null` for none and for what is not finite.
std::string jsonReal(std::optional<double> value);

} // namespace rsl
