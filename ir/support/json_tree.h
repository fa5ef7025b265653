#pragma once

#include <llvm/Support/JSON.h>

namespace rsl {

/// For messages, whose values need no places. Unlike `llvm::json::parse`, it keeps to the limit on nesting.
llvm::Expected<llvm::json::Value> parseJsonTree(llvm::StringRef text);

} // namespace rsl
