#include "frontend/readers/formats.h"

namespace rsl {

const Format* recogniseFormat(llvm::StringRef text) {
  for (const Format* format : {&MachineAdsFormat, &DaxFormat, &WfFormat})
    if (format->recognises(text))
      return format;
  return nullptr;
}

} // namespace rsl
