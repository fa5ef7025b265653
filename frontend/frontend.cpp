#include "frontend/frontend.h"

#include "frontend/lower/lower.h"
#include "frontend/names/checker.h"

namespace rsl {

std::optional<Program> compileProgram(llvm::ArrayRef<llvm::StringRef> paths, const FrontendOptions& options,
                                      llvm::vfs::FileSystem& files, Compilation& compilation) {
  // Syntax and frames are needed only until the IR is made.
  Arena scratch;
  LoadedProgram loaded = loadProgram(paths, files, compilation, scratch);
  return loaded.isComplete ? compileLoaded(loaded, options, files, compilation, scratch) : std::nullopt;
}

std::optional<Program> compileLoaded(LoadedProgram& loaded, const FrontendOptions& options,
                                     llvm::vfs::FileSystem& files, Compilation& compilation, Arena& scratch) {
  if (loaded.savedAt && !options.nowIsFixed)
    compilation.environment.now = *loaded.savedAt;

  Scopes scopes(loaded, compilation.diagnostics, scratch);
  const AttributeUnits units(*loaded.root, compilation.diagnostics);
  const bool isWellFormed = checkProgram(loaded, scopes, units, compilation);
  if (!isWellFormed || loaded.skippedAnything)
    return std::nullopt;

  try {
    Expander expander(loaded, scopes, units, options, files, compilation);
    Program program = lowerProgram(expander, loaded);
    if (!compilation.diagnostics.hasErrors())
      return program;
  } catch (const ExpansionStopped&) {
    return std::nullopt;
  }
  return std::nullopt;
}

} // namespace rsl
