#include "tools/driver/ledger_file.h"

#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rsl {

void LedgerFile::Descriptor::reset(int next) {
  if (number >= 0)
    close(number);
  number = next;
}

LedgerFile::LedgerFile(Session& session, llvm::StringRef path, IfAbsent ifAbsent)
    : session_(session), path_(path) {
  if (path == "-")
    throw UsageError{"a ledger must be a file"};
  lock(ifAbsent);
  now_ = static_cast<double>(session.commandLine().has("--now") ? session.compilation().environment.now
                                                                : std::time(nullptr));
  // An empty file is a ledger with no reservations yet.
  const SourceId source = session.readText(path);
  if (!session.compilation().sources.text(source).trim().empty())
    readJson(source, session.compilation().sources, session.diagnostics(),
             [&](const JsonValue& root) { ledger_ = readLedger(root); });
  session.stopOnErrors();
}

void LedgerFile::check(bool succeeded, llvm::StringRef action) const {
  if (succeeded)
    return;
  session_.diagnostics().report(Code::CannotWrite, {}, "cannot {} the ledger '{}': {}", action, path_,
                                std::generic_category().message(errno));
  throw CommandFailed();
}

void LedgerFile::lock(IfAbsent ifAbsent) {
  struct stat opened{};
  struct stat named{};
  // Whoever had the turn before may have replaced the file that was waited for.
  do {
    locked_.reset(
        open(path_.c_str(), O_RDWR | O_CLOEXEC | (ifAbsent == IfAbsent::Create ? O_CREAT : 0), 0666));
    check(locked_.number >= 0 && fstat(locked_.number, &opened) == 0, "open");
    if (!S_ISREG(opened.st_mode))
      throw UsageError{"a ledger must be a file"};
    if (flock(locked_.number, LOCK_EX | LOCK_NB) == 0)
      continue;
    if (session_.err().is_displayed())
      print(session_.err(), "Waiting for another rslc to finish with {}.\n", printable(path_));
    check(flock(locked_.number, LOCK_EX) == 0, "lock");
  } while (stat(path_.c_str(), &named) != 0 || named.st_ino != opened.st_ino ||
           named.st_dev != opened.st_dev);
}

void LedgerFile::save() {
  // A planner that is told another time must not drop what is still to come.
  const double past = std::min(now_, static_cast<double>(std::time(nullptr)));
  std::erase_if(ledger_.reservations, [&](const Reservation& each) { return each.end() < past; });
  std::string text;
  llvm::raw_string_ostream out(text);
  writeLedger(out, ledger_);

  llvm::SmallString<128> real;
  struct stat old{};
  check(!llvm::sys::fs::real_path(path_, real) && fstat(locked_.number, &old) == 0, "find");
  // Only the holder of the lock writes this, so what a killed one left is simply replaced.
  const std::string next = (real + ".rslc-new").str();
  unlink(next.c_str());
  Descriptor file;
  file.reset(open(next.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  check(file.number >= 0, "replace");
  for (llvm::StringRef rest = text; !rest.empty();) {
    const ssize_t written = write(file.number, rest.data(), rest.size());
    check(written > 0, "write");
    rest = rest.drop_front(written);
  }
  // The others who share the ledger keep their access, as far as this user can give it.
  std::ignore = fchown(file.number, static_cast<uid_t>(-1), old.st_gid);
  std::ignore = fchmod(file.number, old.st_mode & 0777);
  check(fsync(file.number) == 0 && rename(next.c_str(), real.c_str()) == 0, "write");
  locked_.reset();
}

} // namespace rsl
