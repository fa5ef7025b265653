// Many planners on one ledger at once, some of which are killed.
#include "ir/plan/ledger.h"
#include "tests/support/sandbox.h"

namespace rsl::test {
namespace {

Ledger parsedLedger(const std::string& text) {
  SourceSet sources;
  Diagnostics diagnostics;
  Ledger ledger;
  BOOST_TEST_REQUIRE(readJson(sources.add("ledger", text), sources, diagnostics,
                              [&](const JsonValue& root) { ledger = readLedger(root); }),
                     text);
  return ledger;
}

/// Starts twenty planners behind one that is killed while it has the ledger. Every third is killed at some
/// time in the rush. All the while the ledger is copied, without its lock. Returns the ledger that they
/// leave.
Ledger afterRush(const Sandbox& sandbox) {
  sandbox.write("slow.rsl",
                "node other { count = 9; price = 1 USD/h; } node quick { speed = 2; price = 5 USD/h; }\n"
                "workflow slow { deadline = 3 d; for i in 1..3000 { task t[i] { work = i * 1 s / 3; } } }");
  sandbox.output(R"(mkdir copies; touch ledger.json
    rslc plan slow.rsl --effort 9 --threads 1 --reserve ledger.json >/dev/null & holder=$!
    while flock -n ledger.json true; do sleep 0.01; done
    kill -STOP $holder
    for i in $(seq 20); do
      rslc plan rush.rsl --reserve ledger.json --now 4000000000 -o plan-$i.json 2>/dev/null & planners[i]=$!
    done
    sleep 0.5; kill -KILL $holder
    for i in $(seq 20); do
      cp ledger.json copies/$i.json
      if ((i % 3 == 0)); then kill -KILL ${planners[i]} 2>/dev/null; fi
      sleep 0.003
    done
    wait)");
  for (const std::filesystem::path& copy : filesUnder(sandbox.path("copies"), ".json"))
    if (const std::string text = readFile(copy); !text.empty())
      parsedLedger(text);
  const Ledger ledger = parsedLedger(sandbox.read("ledger.json"));
  // No booking is lost: each plan that was printed has its own.
  BOOST_TEST(ledger.reservations.size() + 1 == ledger.nextId);
  BOOST_TEST(sandbox.output("cat plan-*.json | grep reservation | sort | uniq -d") == "");
  return ledger;
}

} // namespace

BOOST_AUTO_TEST_SUITE(reservations_test)

BOOST_AUTO_TEST_CASE(workflows_never_share_a_machine) {
  const Sandbox sandbox;
  sandbox.write("rush.rsl",
                "node a { count = 3; } node b { count = 2; speed = 1.7; }\n"
                "workflow w { for i in 1..4 { task t[i] { work = i * 7 min; } } task z { after t; } }");
  const Ledger ledger = afterRush(sandbox);
  BOOST_TEST(ledger.reservations.size() >= 14U);
  std::map<std::pair<std::string, uint32_t>, std::vector<std::pair<double, double>>> booked;
  for (const Reservation& reservation : ledger.reservations)
    for (const MachineBooking& booking : reservation.machines)
      llvm::append_range(booked[{booking.name, booking.machine}], booking.intervals);
  BOOST_TEST(booked.size() == 5U);
  for (auto& intervals : llvm::make_second_range(booked)) {
    llvm::sort(intervals);
    for (const auto [earlier, later] : llvm::zip(intervals, llvm::drop_begin(intervals)))
      BOOST_TEST(atMost(earlier.second, later.first));
  }
}

BOOST_AUTO_TEST_CASE(requests_never_take_more_than_there_is) {
  const Sandbox sandbox;
  sandbox.write("rush.rsl", R"(resource seat { count = 12; }
    node near { cpu = 12; } node far { cpu = 100; } node hub; link near -- hub; link far -- hub { bandwidth = 5 Mbit/s; }
    component Worker { condition node.cpu >= 4; effect node.cpu -= 4; }
    request r { pick licence in resources; place w : Worker; connect w -> hub { bandwidth = 1 Mbit/s; } })");
  const Ledger ledger = afterRush(sandbox);
  std::set<uint32_t> seats;
  std::map<std::string, double> taken;
  for (const Reservation& reservation : ledger.reservations) {
    for (const MachineBooking& booking : reservation.machines) {
      if (booking.name == "seat")
        seats.insert(booking.machine);
      else
        taken[booking.name] += booking.taken.at("cpu");
    }
  }
  // Three fit the near node, and five the link to the far one.
  BOOST_TEST(ledger.reservations.size() == 8U);
  BOOST_TEST(seats.size() == 8U);
  BOOST_TEST(taken["near"] == 12);
  BOOST_TEST(taken["far"] == 20);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
