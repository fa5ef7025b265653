#pragma once

#include "ir/support/diagnostics.h"

namespace rsl {

struct RunTally {
  bool succeeded = false;
  size_t done = 0;
  size_t upToDate = 0;
  size_t failed = 0;
  /// Failed, with `allow_failure`.
  size_t tolerated = 0;

  /// "7 tasks done, 2 up to date".
  std::string describe() const;
};

/// Hands an emitted folder to GNU Make on this machine.
class LocalRun {
public:
  LocalRun(std::string folder, Diagnostics& diagnostics)
      : folder_(std::move(folder)), diagnostics_(diagnostics) {}
  ~LocalRun();
  LocalRun(const LocalRun&) = delete;
  LocalRun& operator=(const LocalRun&) = delete;

  const std::string& folder() const { return folder_; }

  /// Keeps other runs out of the folder while this object lives. False, after a diagnostic, if one is there.
  bool lock();
  /// Tasks print their progress to standard error. Nothing if Make could not be started.
  std::optional<RunTally> execute(unsigned jobs);

private:
  std::string folder_;
  Diagnostics& diagnostics_;
  int lockDescriptor_ = -1;
};

} // namespace rsl
