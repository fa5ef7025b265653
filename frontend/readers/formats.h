// The formats other than RSL that a program may be made of.
#pragma once

#include "ir/model/compilation.h"
#include "ir/model/workflow.h"

namespace rsl {

/// What a file adds to the program.
struct Imported {
  /// With their figures, and not yet in a zone.
  std::vector<Node> nodes;
  std::vector<Workflow> workflows;
  /// When the file was saved, if it says.
  std::optional<int64_t> savedAt;
};

struct Format {
  llvm::StringRef name;
  /// Looks at the start of the text alone.
  bool (*recognises)(llvm::StringRef text);
  /// Reports what is wrong with the file, and leaves that out.
  Imported (*read)(SourceId source, Compilation& compilation);
};

/// The format of `text`, or null for RSL.
const Format* recogniseFormat(llvm::StringRef text);

extern const Format DaxFormat;
extern const Format MachineAdsFormat;
extern const Format WfFormat;

} // namespace rsl
