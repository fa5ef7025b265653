#include "frontend/checked_program.h"

#include "frontend/lower/lower.h"
#include "frontend/names/checker.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rsl {

CheckedProgram::CheckedProgram(llvm::ArrayRef<llvm::StringRef> paths, llvm::vfs::FileSystem& files,
                               Compilation& compilation, llvm::StringRef target)
    : files_(files), compilation_(compilation),
      loaded_(loadProgram(paths, files, compilation, arena_, target)) {
  // With a part of the program missing, anything more that could be said would be noise.
  std::optional<llvm::SaveAndRestore<Diagnostics>> muted;
  if (!loaded_.isComplete)
    muted.emplace(compilation.diagnostics);
  scopes_.emplace(loaded_, compilation.diagnostics, arena_);
  units_.emplace(*loaded_.root, compilation.diagnostics);
  isSound_ = checkProgram(loaded_, *scopes_, *units_, compilation, frames_);
}

std::optional<Program> CheckedProgram::expand(const FrontendOptions& options) {
  if (!isSound_ || !isWhole())
    return std::nullopt;
  if (loaded_.savedAt && !options.nowIsFixed)
    compilation_.environment.now = *loaded_.savedAt;
  try {
    Expander expander(loaded_, *scopes_, *units_, options, files_, compilation_);
    Program program = lowerProgram(expander, loaded_);
    if (!compilation_.diagnostics.hasErrors())
      return program;
  } catch (const ExpansionStopped&) {
    return std::nullopt;
  }
  return std::nullopt;
}

Pool CheckedProgram::expandPool() {
  if (!scopes_->isSound())
    return {};
  const llvm::SaveAndRestore muted(compilation_.diagnostics, Diagnostics());
  const FrontendOptions options;
  try {
    Expander expander(loaded_, *scopes_, *units_, options, files_, compilation_);
    return lowerPoolAlone(expander);
  } catch (const ExpansionStopped&) {
    return {};
  }
}

} // namespace rsl
