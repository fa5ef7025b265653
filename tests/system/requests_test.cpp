// The examples of requests, against results that were worked out apart from the planner.
#include "ir/support/tolerance.h"
#include "tests/support/dice.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace rsl::test {
namespace {

/// Checks the value, that it is proved, that the plan verifies, and that its text has `picks`.
void checkRequestExample(const std::string& file, const std::string& flags, double value,
                         const std::string& picks) {
  const Sandbox sandbox;
  const std::string source = word(sourcePath("examples/" + file));
  BOOST_TEST_INFO_SCOPE(file << " " << flags);
  sandbox.output("rslc plan " + source + " " + flags + " -o plan.json && rslc verify plan.json " + source);
  const std::string text = sandbox.read("plan.json");
  const llvm::json::Value plan = llvm::cantFail(llvm::json::parse(text));
  BOOST_TEST(*plan.getAsObject()->getNumber("value") == value, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(*plan.getAsObject()->getBoolean("optimal"));
  BOOST_TEST(text.find(picks) != std::string::npos, text);
}

} // namespace

BOOST_AUTO_TEST_SUITE(requests_test)

BOOST_AUTO_TEST_CASE(machines_gangs_sets_and_recipes) {
  for (const std::string strategy : {"--strategy auto", "--strategy exhaustive"}) {
    checkRequestExample("selection.rsl", strategy + " --target one", 1500, R"("host": "b")");
    checkRequestExample("selection.rsl", strategy + " --target gang", 1400, R"("host": "c")");
    checkRequestExample("selection.rsl", strategy + " --target set", 2700, R"(["a", "b", "c"])");
    checkRequestExample("streaming.rsl", strategy + " --target on_tv", 0.025, R"("server": "archive")");
    checkRequestExample("streaming.rsl", strategy + " --target on_phone", 0.051, R"("transcoder": "core")");
    checkRequestExample("gang.ads", strategy, 1200, R"("cpu": "licensed")");
  }
}

BOOST_AUTO_TEST_CASE(darap_passes_over_a_distant_node_unless_a_near_one_is_unstable) {
  auto preference = [](double mips, double delay) { return (0.3 * mips / 50) + (0.7 / delay); };
  const double steady = preference(40, 1) + preference(45, 2);
  checkRequestExample("darap.rsl", "", steady + preference(35, 1), R"(["r1", "r3", "r4"])");
  checkRequestExample("darap.rsl", "--set changes=200", steady + preference(80, 40), R"(["r1", "r2", "r4"])");
}

BOOST_AUTO_TEST_CASE(the_broker_counts_staging_waiting_and_running) {
  checkRequestExample("broker.rsl", "--target job", 240 + 1800 + 900 + 60, "centre");
  checkRequestExample("broker.rsl", "--target job --set input_size=30GB", 240 + 600 + 3600 + 6, "campus");
  checkRequestExample("broker.rsl", "--target move", 1800 + (3000.0 / 4), "centre");
  checkRequestExample("broker.rsl", "--target move --set share=0.9", (3600 - 2160) / 0.9, "campus");
}

BOOST_AUTO_TEST_CASE(a_vgdl_cluster_is_of_like_nodes) {
  checkRequestExample("vgdl.rsl", "", (6 * 2000) + (4 * 2600),
                      R"("analysis.members": ["west", "west", "west", "west"])");
}

BOOST_AUTO_TEST_CASE(sword_adds_up_penalties) {
  // b's load is 0.2 too high, and c is 4 GiB short.
  checkRequestExample("sword.rsl", "", 2 + 4, R"("web.members": ["a", "b"])");
}

BOOST_AUTO_TEST_CASE(the_conference_is_what_exhaustive_search_finds) {
  const Sandbox sandbox;
  const std::string text = sandbox.output("rslc plan --strategy exhaustive --format json " +
                                          word(sourcePath("examples/conference.rsl")));
  const llvm::json::Value plan = llvm::cantFail(llvm::json::parse(text));
  BOOST_TEST(plan.getAsObject()->getArray("connections")->size() == 10U);
  checkRequestExample("conference.rsl", "", *plan.getAsObject()->getNumber("value"), R"("gateway": "site[)");
}

BOOST_AUTO_TEST_CASE(the_shop_is_no_dearer_on_200_machines_than_on_30_of_them) {
  const Sandbox sandbox;
  auto rentWith = [&](const std::string& flags) {
    const llvm::json::Value plan = llvm::cantFail(llvm::json::parse(sandbox.output(
        "rslc plan --format json --set fleet=200 " + word(sourcePath("examples/shop.rsl")) + flags)));
    BOOST_TEST(*plan.getAsObject()->getBoolean("optimal"));
    return *plan.getAsObject()->getArray("then")->front().getAsNumber();
  };
  const double least = rentWith("");
  for (uint64_t seed = 0; seed < seedCount(10); ++seed) {
    Dice dice(seed);
    std::set<int> drained;
    while (drained.size() < 170)
      drained.insert(dice.between(1, 200));
    std::string flags;
    for (const int machine : drained)
      flags += fmt::format(" --drain 'm[{}]'", machine);
    BOOST_TEST(atMost(least, rentWith(flags)), flags);
  }
}

BOOST_AUTO_TEST_CASE(draining_a_machine_of_the_shop_moves_only_its_pods) {
  // For each machine in use: its pods less the moves, and less those moves that start there.
  const std::string counts = Sandbox().output("shop=" + word(sourcePath("examples/shop.rsl")) + R"sh(
    rslc plan $shop -o now.json
    rslc plan $shop | grep -o 'm\[[0-9]*\]$' | sort | uniq -c | while read -r pods machine; do
      rslc plan $shop --from now.json --drain "$machine" >next
      echo $((pods - $(grep -c ' from ' next))) $((pods - $(grep -cF " from $machine " next)))
    done | sort -u)sh");
  BOOST_TEST(counts == "0 0\n");
}

BOOST_AUTO_TEST_CASE(a_time_limit_ends_any_search_for_many_places) {
  const Sandbox sandbox;
  sandbox.write("many.rsl", R"(param mixed = false;
    for i in 1..150 { node m[i] { Cpus = 4 + i % 3 * 4; fee = 2 + i % 3 + i / 1000.0; } }
    component S;
    request r {
      for i in 1..150 { place s[i] : S { cpus = 0.1 * (1 + i * 7 % 30); } }
      if mixed { pick p in nodes; }
      minimize sum(any(x.Name == n.Name for x in s) ? n.fee : 0 for n in nodes);
    })");
  // At this effort each would take far longer than `timeout` allows.
  for (const std::string flags : {"", "--set mixed=true", "--strategy gang", "--strategy hybrid-anneal"}) {
    const int status =
        sandbox.run("timeout 60 rslc plan many.rsl --effort 9 --time-limit 0.3s " + flags).status;
    BOOST_TEST((status == 0 || status == 4), flags << ": " << status);
  }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
