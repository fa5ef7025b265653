// Whatever stops `rslc emit`, its folder holds one whole output.
#include "tests/support/sandbox.h"

namespace rsl::test {

struct EmitSandbox : Sandbox {
  /// Leaves an output in `out`, with a copy in `old`, and in `new` what `emit 2` would make of it.
  EmitSandbox() {
    write("w.rsl", R"(param v = 1;
      workflow w { for i in v..1500 { task t[i] { memory = i * v * 1 MiB; run = ["echo", v]; } } })");
    write("emit", "exec rslc emit w.rsl --strategy fastest --to htcondor -o out --set v=$1");
    output("bash emit 2 && mv out new && bash emit 1 && cp -r out old");
  }

  /// Kills an emit as soon as `condition` holds, then waits for whatever still has its standard output.
  void killWhen(const std::string& condition) const {
    run("{ bash emit 2 & until " + condition + " || ! kill -0 $!; do :; done; kill -KILL $!; } | cat");
  }

  bool holds(const std::string& version) const {
    return run("diff -r -x '.rslc-staging-*' out " + version).status == 0;
  }
};

BOOST_FIXTURE_TEST_SUITE(interrupted_emit_test, EmitSandbox)

BOOST_AUTO_TEST_CASE(no_room_to_write) {
  const Outcome outcome = run("ulimit -f 20; bash emit 2");
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(outcome.err.ends_with("[cannot-write]\n"), outcome.err);
  BOOST_TEST(run("diff -r out old").status == 0);
}

BOOST_AUTO_TEST_CASE(killed_while_writing) {
  killWhen("[ -e out/.rslc-staging-* ]");
  BOOST_TEST((holds("old") || holds("new")));
  output("bash emit 2 && diff -r out new");
}

BOOST_AUTO_TEST_CASE(killed_while_the_files_change_places) {
  output("ln out/.rslc-files manifest");
  killWhen("[ ! manifest -ef out/.rslc-files ]");
  BOOST_TEST(holds("new"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
