// Running the built program as a user does, in a folder that lasts for one test.
#pragma once

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace rsl::test {

/// A path in the checkout.
std::filesystem::path sourcePath(const std::filesystem::path& relative);
/// A path in `../shared`, which holds third-party data and may be absent.
std::filesystem::path sharedPath(const std::filesystem::path& relative);
/// A precondition for tests that read `../shared`. It says so when they are skipped.
boost::test_tools::assertion_result hasSharedData(boost::unit_test::test_unit_id test);

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, const std::string& text);
/// The files under `folder` with that extension, sorted.
std::vector<std::filesystem::path> filesUnder(const std::filesystem::path& folder,
                                              const std::string& extension);
/// A path as one shell word.
std::string word(const std::filesystem::path& path);

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

class Sandbox {
public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  std::filesystem::path path(const std::filesystem::path& relative = "") const {
    return root_ / "work" / relative;
  }
  void write(const std::string& name, const std::string& text) const { writeFile(path(name), text); }
  std::string read(const std::string& name) const { return readFile(path(name)); }
  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }

  /// Runs bash in the folder, with the built `rslc` first on the path.
  Outcome run(const std::string& command) const;
  /// The output of a command that must succeed.
  std::string output(const std::string& command) const;

private:
  std::filesystem::path root_;
};

} // namespace rsl::test
