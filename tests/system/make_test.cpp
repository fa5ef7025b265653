#include "tests/support/engine_checks.h"

namespace rsl::test {

BOOST_AUTO_TEST_SUITE(make_test)

BOOST_FIXTURE_TEST_CASE(the_word_count_runs_and_then_has_nothing_left_to_do, Sandbox) {
  const std::string command = "rslc run " + word(sourcePath("examples/wordcount.rsl"));
  BOOST_TEST(output(command) == "wordcount: 9 tasks done.\n");
  BOOST_TEST(read("total.txt") == "10000\n");
  BOOST_TEST(output(command) == "wordcount: 0 tasks done, 9 up to date.\n");
}

BOOST_FIXTURE_TEST_CASE(text_arrives_intact_with_no_rslc_at_hand, Sandbox) {
  writeAwkwardWorkflow(*this);
  output(
      R"(rslc emit texts.rsl --to make -o 'a $b #c' && PATH=/usr/bin:/bin make -j 2 -f 'a $b #c/Makefile')");
  checkAwkwardResults(*this);
}

BOOST_FIXTURE_TEST_CASE(a_command_may_be_longer_than_one_argument, Sandbox) {
  write("long.rsl",
        R"(workflow w { task t { output "n"; run = sh"printf '%s\n' {1..50000} | wc -l > n"; } })");
  output("rslc run long.rsl");
  BOOST_TEST(read("n") == "50000\n");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
