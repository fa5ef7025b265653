#include "tests/support/sandbox.h"

#include "ir/expr/interpolation.h"

#include <llvm/Support/Program.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace rsl::test {

namespace fs = std::filesystem;

fs::path sourcePath(const fs::path& relative) { return RSLC_SOURCE_DIR / relative; }

fs::path sharedPath(const fs::path& relative) {
  return (sourcePath("../shared") / relative).lexically_normal();
}

boost::test_tools::assertion_result hasSharedData(boost::unit_test::test_unit_id test) {
  const bool present = fs::exists(sharedPath("data"));
  if (!present)
    BOOST_TEST_MESSAGE("skipped, since ../shared is absent: "
                       << boost::unit_test::framework::get<boost::unit_test::test_unit>(test).full_name());
  return present;
}

std::string readFile(const fs::path& path) {
  const std::ifstream in(path, std::ios::binary);
  BOOST_TEST_REQUIRE(in.is_open(), "cannot read " << path);
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

void writeFile(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream out(path, std::ios::binary);
  BOOST_TEST_REQUIRE(static_cast<bool>(out << text << std::flush), "cannot write " << path);
}

std::vector<fs::path> filesUnder(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    if (entry.is_regular_file() && entry.path().extension() == extension)
      found.push_back(entry.path());
  std::ranges::sort(found);
  return found;
}

std::string word(const fs::path& path) { return shellWord(path.string()); }

// DAGMan refuses to work under /tmp, and a pool's jobs run as another user.
Sandbox::Sandbox() {
  std::string pattern = "/var/tmp/rslc-test.XXXXXX";
  BOOST_TEST_REQUIRE(mkdtemp(pattern.data()) != nullptr);
  root_ = fs::canonical(pattern);
  fs::permissions(root_, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  fs::create_directory(path());
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Outcome Sandbox::run(const std::string& command) const {
  const std::string script = "export PATH=" + word(RSLC_BINARY_DIR) + ":$PATH LC_ALL=C.UTF-8 TZ=UTC\n" +
                             "unset MAKEFLAGS MAKELEVEL\ncd " + word(path()) +
                             "\nexec </dev/null >../out 2>../err\n" + command;
  constexpr unsigned SecondsAllowed = 300;
  const int status =
      llvm::sys::ExecuteAndWait("/bin/bash", {"bash", "-c", script}, std::nullopt, {}, SecondsAllowed);
  return {status, readFile(root_ / "out"), readFile(root_ / "err")};
}

std::string Sandbox::output(const std::string& command) const {
  Outcome outcome = run(command);
  BOOST_TEST_REQUIRE(outcome.status == 0, command << " gave " << outcome.status << ":\n"
                                                  << outcome.out << outcome.err);
  return std::move(outcome.out);
}

} // namespace rsl::test
