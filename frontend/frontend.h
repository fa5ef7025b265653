// Text to IR.
//
//   syntax/   parses RSL and ClassAds
//   readers/  reads the other formats
//   loader    follows imports, and joins all the files into one block
//   names/    says what each name refers to, and checks what needs no expansion
//   expand/   unrolls loops, templates and recipes, lazily
//   lower/    asks for the values that the IR needs, checks them and erases their units
//   convert/  writes what the readers give as RSL
#pragma once

#include "ir/model/compilation.h"
#include "ir/model/program.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <atomic>

namespace rsl {

struct FrontendOptions {
  /// The names and texts of `--set`.
  std::vector<std::pair<std::string, std::string>> params;
  /// Without this, the time at which a pool was saved replaces the environment's `now`.
  bool nowIsFixed = false;
  /// Another thread may set this to end the compilation early.
  const std::atomic<bool>* cancelled = nullptr;
};

/// Compiles the files as one program. Gives nothing if there were errors or it was cancelled.
std::optional<Program> compileProgram(llvm::ArrayRef<llvm::StringRef> paths, const FrontendOptions& options,
                                      llvm::vfs::FileSystem& files, Compilation& compilation);

struct LoadedProgram;

/// Likewise for files that have been loaded whole, with their syntax in `scratch`.
std::optional<Program> compileLoaded(LoadedProgram& loaded, const FrontendOptions& options,
                                     llvm::vfs::FileSystem& files, Compilation& compilation, Arena& scratch);

} // namespace rsl
