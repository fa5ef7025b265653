#include "tools/runner/run_folder.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace rsl {
namespace {

namespace fs = llvm::sys::fs;
using namespace std::chrono_literals;

bool becomesTrue(std::chrono::seconds patience, llvm::function_ref<bool()> test,
                 std::chrono::milliseconds pause = 100ms) {
  const auto end = std::chrono::steady_clock::now() + patience;
  while (!test()) {
    if (std::chrono::steady_clock::now() >= end)
      return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

/// A file system without locks fails in another way, and is no reason not to run.
bool tryLock(int descriptor, int kind) {
  return flock(descriptor, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

int openLock(const std::string& path) { return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666); }

std::vector<std::string> runFolders() {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(".rslc", error), end; !error && entry != end; entry.increment(error))
    if (fs::exists(entry->path() + "/lock"))
      paths.push_back(entry->path());
  llvm::sort(paths);
  return paths;
}

std::optional<std::string> survey(const std::string& folder, llvm::StringRef action, llvm::StringRef argument,
                                  const TaskChoice& choice, Diagnostics& diagnostics) {
  std::vector<std::string> arguments{folder + "/rslc-survey.sh", action.str(), argument.str()};
  for (const auto& [name, tasks] :
       {std::pair("/.chosen", &choice.chosen), std::pair("/.forced", &choice.forced)}) {
    std::error_code error;
    llvm::raw_fd_ostream out(arguments.emplace_back(folder + name), error);
    for (const uint32_t task : *tasks)
      out << task << '\n';
    out.close();
    out.clear_error();
  }
  ScriptResult result = runScript(arguments);
  for (const std::string& list : llvm::drop_begin(arguments, 3))
    std::ignore = fs::remove(list);
  if (result.succeeded)
    return std::move(result.out);
  diagnostics.report(Code::RunFailed, {}, "cannot tell which tasks are up to date: {}",
                     result.err.empty() ? "bash did not start" : llvm::StringRef(result.err).trim());
  return std::nullopt;
}

} // namespace

RunFolder::~RunFolder() {
  if (lock_ >= 0)
    close(lock_);
}

std::optional<std::string> RunFolder::latest() {
  std::optional<std::string> found;
  llvm::sys::TimePoint<> newest;
  for (const std::string& path : runFolders())
    if (fs::file_status status;
        !fs::status(RunFolder(path).runFile("chosen"), status) && status.getLastModificationTime() > newest)
      std::tie(found, newest) = std::pair(path, status.getLastModificationTime());
  return found;
}

bool RunFolder::claim(Diagnostics& diagnostics) {
  std::error_code error = fs::create_directories(path_, true, fs::all_all);
  const int turn = error ? -1 : openLock(".rslc/.turn");
  const auto endTurn = llvm::make_scope_exit([&] { close(turn); });
  if (!error && turn >= 0)
    lock_ = openLock(path_ + "/lock");
  if (!error && (turn < 0 || lock_ < 0))
    error = llvm::errnoAsErrorCode();
  if (error) {
    diagnostics.report(Code::CannotWrite, {}, "cannot write in '{}': {}", path_, error.message());
    return false;
  }

  // Two workflows may write the same files, so the claim is on the whole directory.
  flock(turn, LOCK_EX);
  for (const std::string& path : runFolders()) {
    const RunFolder other(path);
    // A run that has just been killed needs a moment to stop its tasks.
    becomesTrue(1s, [&] { return !other.isLocked(); });
    const Activity activity = other.activity();
    if (activity == Activity::Going ||
        (path == path_ && !becomesTrue(1s, [&] { return tryLock(lock_, LOCK_EX); })))
      diagnostics.report(Code::RunFailed, {}, "another run is using '{}'", path)
          .help("follow it with 'rslc status', or stop it with 'rslc cancel'");
    else if (activity == Activity::Unknown)
      diagnostics
          .report(Code::RunFailed, {}, "the scheduler does not say whether the run in '{}' has ended", path)
          .help("try again, or give that run up with 'rslc cancel'");
    else
      continue;
    return false;
  }
  return true;
}

bool RunFolder::begin(llvm::StringRef engine, const TaskChoice& choice, Diagnostics& diagnostics) const {
  return survey(path_, "begin", engine, choice, diagnostics).has_value();
}

std::optional<std::string> RunFolder::preview(const std::string& emitted, const TaskChoice& choice,
                                              Diagnostics& diagnostics) const {
  return survey(emitted, "preview", path_ + "/state", choice, diagnostics);
}

BackgroundScript RunFolder::start(llvm::ArrayRef<std::string> limits, bool outlivesUs) {
  std::vector<std::string> arguments{path_ + "/rslc-engine.sh", "start"};
  llvm::append_range(arguments, limits);
  const BackgroundScript script(arguments, runFile("engine.log"), lock_, outlivesUs);
  close(std::exchange(lock_, -1));
  return script;
}

bool RunFolder::isLocked() const {
  const int descriptor = open((path_ + "/lock").c_str(), O_RDONLY | O_CLOEXEC);
  const bool isFree = descriptor < 0 || tryLock(descriptor, LOCK_SH);
  close(descriptor);
  return !isFree;
}

void RunFolder::mark(llvm::StringRef name) const { close(openLock(runFile(name))); }

bool RunFolder::wasCancelled() const { return fs::exists(runFile("cancelled")); }

Activity RunFolder::activity() const {
  if (isLocked())
    return Activity::Going;
  // Only a run that was handed to a scheduler goes on without its lock.
  if (!fs::exists(runFile("submitted")) || fs::exists(runFile("ended")))
    return Activity::Ended;
  const ScriptResult count = runScript({path_ + "/rslc-engine.sh", "count_queued"});
  if (!count.succeeded)
    return Activity::Unknown;
  if (llvm::StringRef(count.out).trim() != "0" || isLocked())
    return Activity::Going;
  mark("ended");
  return Activity::Ended;
}

bool RunFolder::isInUse() const {
  return fs::exists(path_ + "/rslc-engine.sh") &&
         !becomesTrue(2s, [&] { return activity() != Activity::Going; }, 300ms);
}

bool RunFolder::cancel(Diagnostics& diagnostics) const {
  mark("cancelled");
  // A process with that number is the run's only if it has the run's lock.
  if (int process = 0;
      !llvm::StringRef(contentOf(runFile("process"))).trim().getAsInteger(10, process) &&
      fs::equivalent(fmt::format("/proc/{}/fd/{}", process, ScriptLockDescriptor), path_ + "/lock"))
    kill(process, SIGTERM);
  if (!becomesTrue(15s, [&] { return !isLocked(); })) {
    diagnostics.report(Code::RunFailed, {}, "the run in '{}' has not stopped", path_)
        .help("a task may be slow to end, or the run was started on another machine");
    return false;
  }
  if (activity() == Activity::Ended)
    return true;
  if (const ScriptResult result = runScript({path_ + "/rslc-engine.sh", "cancel"}); !result.succeeded) {
    mark("ended");
    diagnostics
        .report(Code::RunFailed, {}, "the scheduler did not cancel the jobs: {}",
                llvm::StringRef(result.err).trim())
        .help("rslc has given the run up; see that none of its jobs is left before you start another");
    return false;
  }
  if (becomesTrue(90s, [&] { return activity() == Activity::Ended; }, 600ms))
    return true;
  diagnostics.report(Code::RunFailed, {}, "the jobs are cancelled, but some have not yet left the queue");
  return false;
}

} // namespace rsl
