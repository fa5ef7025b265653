#include "tools/runner/local_run.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <sys/file.h>
#include <unistd.h>

namespace rsl {
namespace {

/// The environment, without what an outer Make would pass to this one.
std::vector<llvm::StringRef> inheritedEnvironment() {
  std::vector<llvm::StringRef> variables;
  for (char** entry = environ; *entry; ++entry)
    if (!llvm::is_contained({"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "RSLC_OUTCOMES"},
                            llvm::StringRef(*entry).split('=').first))
      variables.emplace_back(*entry);
  return variables;
}

RunTally countOutcomes(const std::string& path) {
  RunTally tally;
  if (const auto text = llvm::MemoryBuffer::getFile(path)) {
    for (const llvm::StringRef outcome : llvm::split((*text)->getBuffer(), '\n')) {
      tally.done += outcome == "done" ? 1 : 0;
      tally.upToDate += outcome == "current" ? 1 : 0;
      tally.failed += outcome == "failed" ? 1 : 0;
      tally.tolerated += outcome == "tolerated" ? 1 : 0;
    }
  }
  return tally;
}

} // namespace

std::string RunTally::describe() const {
  std::string text = counted(done, "task") + " done";
  for (const auto& [count, label] : {std::pair(upToDate, "up to date"),
                                     std::pair(tolerated, "failed as allowed"), std::pair(failed, "failed")})
    if (count > 0)
      text += fmt::format(", {} {}", count, label);
  return text;
}

LocalRun::~LocalRun() {
  if (lockDescriptor_ >= 0)
    close(lockDescriptor_);
}

bool LocalRun::lock() {
  namespace fs = llvm::sys::fs;
  std::error_code error = fs::create_directories(folder_, true, fs::all_all);
  if (!error)
    error = fs::openFileForWrite(folder_ + "/lock", lockDescriptor_, fs::CD_OpenAlways);
  if (error) {
    diagnostics_.report(Code::CannotWrite, {}, "cannot write in '{}': {}", folder_, error.message());
    return false;
  }
  // A file system without locks fails in another way, and is no reason not to run.
  if (flock(lockDescriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    return true;
  diagnostics_.report(Code::RunFailed, {}, "another run is using '{}'", folder_)
      .help("wait for it to end, or stop it");
  return false;
}

std::optional<RunTally> LocalRun::execute(unsigned jobs) {
  const llvm::ErrorOr<std::string> make = llvm::sys::findProgramByName("make");
  if (!make) {
    diagnostics_.report(Code::RunFailed, {}, "a local run needs GNU Make, and there is no 'make' on the PATH")
        .help("install the package 'make'");
    return std::nullopt;
  }
  const std::string outcomes = folder_ + "/outcomes";
  std::ignore = llvm::sys::fs::remove(outcomes);
  const std::string setting = "RSLC_OUTCOMES=" + outcomes;
  std::vector<llvm::StringRef> environment = inheritedEnvironment();
  environment.emplace_back(setting);

  const std::string makefile = folder_ + "/Makefile";
  const std::string jobsFlag = fmt::format("--jobs={}", jobs);
  const int status = llvm::sys::ExecuteAndWait(
      *make, {"make", "--keep-going", "--silent", jobsFlag, "--file", makefile}, environment);
  RunTally tally = countOutcomes(outcomes);
  std::ignore = llvm::sys::fs::remove(outcomes);
  tally.succeeded = status == 0;
  if (!tally.succeeded)
    diagnostics_.report(Code::RunFailed, {}, "the run did not finish")
        .help("run it again, and only what is left will run");
  return tally;
}

} // namespace rsl
