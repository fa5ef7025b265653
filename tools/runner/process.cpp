#include "tools/runner/process.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace rsl {
namespace {

constexpr int NotStarted = 127;

/// `prepare` runs in the child, where only system calls are safe.
int startBash(llvm::ArrayRef<std::string> arguments, int out, int err, llvm::function_ref<void()> prepare) {
  std::vector<const char*> words{"bash"};
  for (const std::string& argument : arguments)
    words.push_back(argument.c_str());
  words.push_back(nullptr);
  const int child = fork();
  if (child != 0)
    return child;
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  prepare();
  execvp("bash", const_cast<char* const*>(words.data()));
  _exit(NotStarted);
}

std::string readAndClose(int descriptor, uint64_t offset) {
  std::string text;
  std::array<char, 1 << 16> buffer;
  for (ssize_t count = 0;
       (count = pread(descriptor, buffer.data(), buffer.size(), offset + text.size())) > 0;)
    text.append(buffer.data(), count);
  close(descriptor);
  return text;
}

} // namespace

ScriptResult runScript(llvm::ArrayRef<std::string> arguments) {
  const int out = memfd_create("out", MFD_CLOEXEC);
  const int err = memfd_create("err", MFD_CLOEXEC);
  const int child = startBash(arguments, out, err, [] {});
  int status = NotStarted;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
    ;
  return {status == 0, readAndClose(out, 0), readAndClose(err, 0)};
}

BackgroundScript::BackgroundScript(llvm::ArrayRef<std::string> arguments, const std::string& log, int lock,
                                   bool outlivesUs) {
  const int out = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  process_ = out < 0 ? -1
                     : startBash(
                           arguments, out, out,
                           [&] {
                             dup2(lock, ScriptLockDescriptor);
                             fcntl(ScriptLockDescriptor, F_SETFD, 0);
                             if (outlivesUs)
                               setsid();
                             else
                               prctl(PR_SET_PDEATHSIG, SIGTERM);
                           });
  close(out);
  if (process_ < 0)
    status_ = NotStarted;
}

bool BackgroundScript::hasEnded() {
  if (int status = 0; !status_ && waitpid(process_, &status, WNOHANG) != 0)
    status_ = status;
  return status_.has_value();
}

std::string contentOf(const std::string& path, uint64_t offset) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return descriptor < 0 ? "" : readAndClose(descriptor, offset);
}

} // namespace rsl
