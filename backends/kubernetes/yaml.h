// Names and values as Kubernetes reads them.
#pragma once

#include "ir/expr/evaluator.h"

#include <string>

namespace rsl {

/// A quoted scalar, which no reader takes for a number or a boolean.
std::string yamlString(llvm::StringRef text);
/// A scalar, a list or a record on one line; nothing if a part of it has no value.
std::optional<std::string> yamlFlow(Value value, Evaluator& evaluator);

/// `text` as a command or a variable, where Kubernetes would expand `$(NAME)`.
std::string withoutExpansion(llvm::StringRef text);

/// Lower-case letters, digits and dashes, from a letter on. With `isAmbiguous`, or if it is too long, it ends
/// in a hash of `text`.
std::string dnsLabel(llvm::StringRef text, bool isAmbiguous = false);
bool isLabelValue(llvm::StringRef text);

} // namespace rsl
