#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace rsl {

/// The paths that match a shell pattern, sorted by their bytes. `**` is any number of folders, and a name
/// that starts with a dot is matched only by a part that does. `onEntry` is called for each entry looked at.
llvm::Expected<std::vector<std::string>> expandGlob(llvm::vfs::FileSystem& files, llvm::StringRef pattern,
                                                    llvm::function_ref<void()> onEntry);

} // namespace rsl
