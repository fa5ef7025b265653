#pragma once

#include "frontend/expand/reporter.h"
#include "frontend/expand/sheets.h"
#include "frontend/frontend.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace rsl {

/// A call of one of the functions below.
struct FileRead {
  /// In normal form.
  llvm::StringRef path;
  SourceRange origin;
  /// The workflow that it stands in, if any.
  const Entity* workflow = nullptr;
  /// Of a `glob`: the pattern as it is written, and the matches.
  std::optional<Globbed> globbed;
};

/// `glob`, `lines`, `csv`, `json`, `yaml` and `filesize`, and whatever else an expansion asks of the file
/// system.
class FileFunctions {
public:
  FileFunctions(const Block& program, llvm::vfs::FileSystem& files, Compilation& compilation,
                Evaluator& evaluator, Reporter& reporter, const FrontendOptions& options);

  /// The first argument is the path. Each function reads it only once for the same arguments.
  Value call(const Expr& call, llvm::ArrayRef<Value> arguments);
  /// What that has given before, or poison.
  Value recall(const Expr& call, llvm::ArrayRef<Value> arguments) const;
  llvm::ArrayRef<FileRead> reads() const { return reads_; }

  /// The one spelling of a path: relative to the working directory if it is inside, with no `.`, no `..`
  /// that can be taken out, and no slash at the end.
  llvm::StringRef normalPath(llvm::StringRef path);

  /// Whether a normal path is the working directory, or a folder around it.
  bool holdsWorkingDirectory(llvm::StringRef path);

  /// Where a task sees the tool that `source` calls `path`.
  Value toolPath(llvm::StringRef path, SourceId source);
  /// For such a path: where the tool really is, if that is somewhere else.
  llvm::StringRef toolSource(llvm::StringRef toolPath) const { return toolSources_.lookup(toolPath); }

  /// What `glob` and `filesize` have seen, which is input as much as the sources are.
  const std::string& observations() const { return observations_; }

private:
  Value compute(const Expr& call, llvm::ArrayRef<Value> arguments);
  void noteRead(const Expr& call, llvm::StringRef path, Value result);
  Value glob(const Expr& call, llvm::StringRef pattern);
  Value lines(const Expr& call, llvm::StringRef text);

  llvm::vfs::FileSystem& files_;
  Compilation& compilation_;
  Evaluator& evaluator_;
  Reporter& reporter_;
  const FrontendOptions& options_;
  Sheets sheets_;
  std::string workingDirectory_;
  std::vector<FileRead> reads_;
  llvm::DenseSet<std::pair<const void*, const Entity*>> noted_;
  llvm::StringMap<Value> results_;
  llvm::StringMap<llvm::StringRef> toolSources_;
  std::string observations_;
};

} // namespace rsl
