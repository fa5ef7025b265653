#pragma once

#include "ir/support/diagnostics.h"
#include "tools/runner/process.h"

namespace rsl {

/// The tasks that `--only` and `--force` mean, by number.
struct TaskChoice {
  /// Empty for all.
  std::vector<uint32_t> chosen;
  std::vector<uint32_t> forced;
};

enum class Activity : uint8_t {
  Ended,
  Going,
  /// The scheduler does not answer.
  Unknown,
};

/// An emitted folder, as rslc drives it. The scripts in it do the work; see backends/shell.
class RunFolder {
public:
  explicit RunFolder(std::string path) : path_(std::move(path)) {}
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Where `rslc run` keeps the workflow with this safe name.
  static std::string pathFor(llvm::StringRef name) { return ".rslc/" + name.str(); }
  /// The folder of the run that began last in this directory, or nothing.
  static std::optional<std::string> latest();

  const std::string& path() const { return path_; }
  /// A file that lasts for one run.
  std::string runFile(llvm::StringRef name) const { return fmt::format("{}/state/run/{}", path_, name); }

  /// Keeps other runs out of the working directory. False, after a diagnostic, if one is going.
  bool claim(Diagnostics& diagnostics);
  /// Finds out which tasks are due, and starts the run's files afresh.
  bool begin(llvm::StringRef engine, const TaskChoice& choice, Diagnostics& diagnostics) const;
  /// Hands the run, and with it the claim, to the engine. `limits` are the arguments of its `start`.
  BackgroundScript start(llvm::ArrayRef<std::string> limits, bool outlivesUs);

  /// For each chosen task of the files in `emitted`, a line with its number and why it would run.
  std::optional<std::string> preview(const std::string& emitted, const TaskChoice& choice,
                                     Diagnostics& diagnostics) const;

  Activity activity() const;
  /// Whether a run is known to be going here, however it was started. One that is ending is given a moment.
  bool isInUse() const;
  /// Stops the run, and waits for that. False after a diagnostic.
  bool cancel(Diagnostics& diagnostics) const;
  bool wasCancelled() const;

private:
  bool isLocked() const;
  void mark(llvm::StringRef name) const;

  std::string path_;
  int lock_ = -1;
};

} // namespace rsl
