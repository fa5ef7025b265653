#include "planner/select/obstacles.h"
#include "tests/support/random_requests.h"
#include "tests/support/requested.h"

#include <boost/test/unit_test.hpp>

#include <numeric>

namespace rsl::test {

namespace {

void checkClaims(const Requested& requested, const selection::Outcome& outcome, double best) {
  BOOST_TEST(atMost(requested.gainOf(outcome), best));
  if (outcome.verdict == Verdict::Optimal || outcome.verdict == Verdict::Infeasible)
    BOOST_TEST(nearlyEqual(requested.gainOf(outcome), best), requested.gainOf(outcome) << " is not " << best);
  if (outcome.plan.header.bound)
    BOOST_TEST(atMost(best, requested.problem.request.gainOf(*outcome.plan.header.bound)));
}

void checkAgainstBruteForce(std::string (*generate)(Dice&)) {
  const uint64_t seeds = seedCount(300);
  uint64_t feasible = 0;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::string text = generate(dice);
    BOOST_TEST_CONTEXT("seed " << seed << ":\n" << text) {
      Requested requested(text);
      const double best = requested.bruteForce();
      feasible += best > -Unlimited ? 1 : 0;
      for (const selection::Strategy* strategy : selection::allStrategies()) {
        BOOST_TEST_INFO_SCOPE(strategy->name.str());
        const bool isComplete = strategy == &selection::Auto || strategy == &selection::Exhaustive;
        const selection::Outcome outcome = requested.plan(*strategy, isComplete ? 5 : 0);
        checkClaims(requested, outcome, best);
        if (isComplete)
          BOOST_TEST((outcome.verdict == Verdict::Optimal || outcome.verdict == Verdict::Infeasible));
      }
      checkClaims(requested, requested.plan(selection::Auto, 0, /*routesSeparately=*/true), best);
    }
  }
  BOOST_TEST(feasible > seeds / 4);
  BOOST_TEST(feasible < seeds * 9 / 10);
}

struct TestMachine {
  int mips;
  int memory;
};

std::vector<TestMachine> randomMachines(Dice& dice, int count, std::string& text) {
  std::vector<TestMachine> machines;
  for (int i = 0; i < count; ++i) {
    const TestMachine machine =
        machines.emplace_back(TestMachine{dice.between(100, 3000), dice.between(1, 64)});
    text += fmt::format("node n{} {{ Mips = {}; Memory = {} GiB; }}\n", i, machine.mips, machine.memory);
  }
  return machines;
}

struct TestLink {
  int from;
  int to;
  int bandwidth;
  int latency;
};

/// The least summed latency of simple paths for `demands`, given as links are, with the first now at `at`.
double leastLatency(std::vector<TestLink>& links, llvm::ArrayRef<TestLink> demands, int at,
                    unsigned visited) {
  if (at == demands.front().to)
    return demands.size() == 1 ? 0 : leastLatency(links, demands.drop_front(), demands[1].from, 0);
  double least = Unlimited;
  for (TestLink& link : links) {
    const int next = link.from + link.to - at;
    if ((link.from != at && link.to != at) || (visited & (1U << next)) != 0 ||
        link.bandwidth < demands.front().bandwidth)
      continue;
    link.bandwidth -= demands.front().bandwidth;
    least = std::min(least, (link.latency * demands.front().latency) +
                                leastLatency(links, demands, next, visited | (1U << at)));
    link.bandwidth += demands.front().bandwidth;
  }
  return least;
}

} // namespace

BOOST_AUTO_TEST_SUITE(selection_test)

BOOST_AUTO_TEST_CASE(gangs_agree_with_brute_force) { checkAgainstBruteForce(randomGang); }
BOOST_AUTO_TEST_CASE(sets_agree_with_brute_force) { checkAgainstBruteForce(randomSet); }
BOOST_AUTO_TEST_CASE(recipes_agree_with_brute_force) { checkAgainstBruteForce(randomRecipe); }

BOOST_AUTO_TEST_CASE(contending_connections_get_the_best_paths) {
  constexpr int Nodes = 6;
  for (uint64_t seed = 0; seed < seedCount(150); ++seed) {
    Dice dice(seed);
    std::string text = fmt::format("for i in 0..{} {{ node n[i]; }}\n", Nodes - 1);
    std::vector<TestLink> links;
    for (int i = 0; i < 9; ++i) {
      const TestLink link = links.emplace_back(
          TestLink{i % Nodes, (i + dice.between(1, 3)) % Nodes, dice.between(3, 9), dice.between(0, 9)});
      text += fmt::format("link n[{}] -- n[{}] {{ bandwidth = {} MB/s; latency = {} s; }}\n", link.from,
                          link.to, link.bandwidth, link.latency);
    }
    std::vector<TestLink> demands;
    text += "request r {\n";
    for (int i = 0; i < 4; ++i) {
      // The latency of a demand is its weight.
      const TestLink demand =
          demands.emplace_back(TestLink{i, dice.between(4, 5), dice.between(1, 5), dice.between(0, 2)});
      text += fmt::format("connect n[{}] -> n[{}] {{ bandwidth = {} MB/s; }}\n", demand.from, demand.to,
                          demand.bandwidth);
      if (demand.latency > 0)
        text += fmt::format("minimize {} * latency(n[{}], n[{}]);\n", demand.latency, demand.from, demand.to);
    }
    Requested requested(text + "}");
    const selection::Outcome outcome = requested.plan(selection::Auto, 5);
    BOOST_TEST((outcome.verdict == Verdict::Optimal || outcome.verdict == Verdict::Infeasible), text);
    BOOST_TEST(requested.gainOf(outcome) == -leastLatency(links, demands, 0, 0), text);
  }
}

BOOST_AUTO_TEST_CASE(a_connected_set_is_as_good_as_its_members_picked_apart) {
  constexpr int Nodes = 5;
  int feasible = 0;
  for (uint64_t seed = 0; seed < seedCount(60); ++seed) {
    Dice dice(seed);
    std::string pool;
    randomMachines(dice, Nodes, pool);
    for (int i = 0; i < 7; ++i)
      pool += fmt::format("link n{} {} n{} {{ bandwidth = {} MB/s; latency = {} s; }}\n", i % Nodes,
                          dice.oneIn(6) ? "->" : "--", (i + dice.between(1, 2)) % Nodes, dice.between(2, 9),
                          dice.between(0, 9));
    const int size = dice.between(2, 3);
    const std::string rest = fmt::format(
        "pick m in nodes; connect {1} {{ bandwidth = {2} MB/s; }} condition all(hops({0}) <= {3} for x in w);"
        "maximize sum(w.Mips) / 100.0; minimize sum(latency({0}) for x in w) / 1 s; }}",
        seed % 2 == 0 ? "m, x" : "x, m", seed % 2 == 0 ? "m -> w" : "w -> m", dice.between(2, 6),
        dice.between(1, 3));
    Requested asSet(fmt::format("{}request r {{ pick w in nodes count {}; {}", pool, size, rest));
    Requested apart(
        fmt::format("{}request r {{ for i in 1..{} {{ pick w[i] in nodes; }} {}", pool, size, rest));
    BOOST_TEST_CONTEXT(pool << rest) {
      const double best = apart.gainOf(apart.plan(selection::Auto, 5));
      feasible += best > -Unlimited ? 1 : 0;
      const selection::Outcome outcome = asSet.plan(selection::Auto, 5);
      BOOST_TEST((outcome.verdict == Verdict::Optimal || outcome.verdict == Verdict::Infeasible));
      checkClaims(asSet, outcome, best);
    }
  }
  BOOST_TEST(feasible > 15);
}

BOOST_AUTO_TEST_CASE(the_slowest_member_sets_the_pace_of_a_large_set) {
  for (const int memory : {0, 3200, 3700}) {
    Dice dice(memory);
    std::string text;
    std::vector<TestMachine> machines = randomMachines(dice, 600, text);
    Requested requested(
        text + fmt::format("request r {{ pick s in nodes count 16..64; condition sum(s.Memory) >= {} GiB;"
                           "maximize min(s.Mips) * size(s); }}",
                           memory));
    // With the slowest fixed, it is best to take as many as are allowed, and those with the most memory.
    std::ranges::sort(machines, std::greater(), &TestMachine::mips);
    std::vector<int> sizes;
    int best = 0;
    for (const TestMachine machine : machines) {
      sizes.insert(std::ranges::lower_bound(sizes, machine.memory, std::greater()), machine.memory);
      sizes.resize(std::min<size_t>(sizes.size(), 64));
      if (sizes.size() >= 16 && std::accumulate(sizes.begin(), sizes.end(), 0) >= memory)
        best = std::max(best, machine.mips * static_cast<int>(sizes.size()));
    }
    const selection::Outcome outcome = requested.plan(selection::Auto, 3);
    BOOST_TEST((outcome.verdict == Verdict::Optimal));
    BOOST_TEST(outcome.plan.value == best);
  }
}

BOOST_AUTO_TEST_CASE(a_knapsack_is_solved_exactly) {
  constexpr int Room = 200;
  for (uint64_t seed = 0; seed < 3; ++seed) {
    Dice dice(seed);
    std::string text;
    std::vector<int> best(Room + 1);
    for (const TestMachine machine : randomMachines(dice, 80, text))
      for (int room = Room; room >= machine.memory; --room)
        best[room] = std::max(best[room], best[room - machine.memory] + machine.mips);
    Requested requested(
        text + fmt::format("request r {{ pick s in nodes count 0..80; condition sum(s.Memory) <= {} GiB;"
                           "maximize sum(s.Mips); }}",
                           Room));
    for (const selection::Strategy* strategy : {&selection::Auto, &selection::Knapsack}) {
      const selection::Outcome outcome = requested.plan(*strategy, 3);
      BOOST_TEST((outcome.verdict == Verdict::Optimal), strategy->name.str());
      BOOST_TEST(outcome.plan.value == best[Room]);
    }
  }
}

BOOST_AUTO_TEST_CASE(like_picks_are_not_tried_in_every_order) {
  Dice dice(1);
  std::string text;
  std::vector<TestMachine> machines = randomMachines(dice, 100, text);
  std::ranges::sort(machines, std::greater(), &TestMachine::mips);
  int best = 0;
  for (const TestMachine machine : llvm::ArrayRef(machines).take_front(20))
    best += machine.mips;
  const selection::Outcome outcome =
      Requested(text + "request r { for i in 1..20 { pick p[i] in nodes; } maximize sum(p.Mips); }")
          .plan(selection::Auto, 0);
  BOOST_TEST((outcome.verdict == Verdict::Optimal));
  BOOST_TEST(outcome.plan.value == best);
}

BOOST_AUTO_TEST_CASE(a_conflict_is_one_of_the_smallest) {
  constexpr int Conditions = 6;
  int conflicts = 0;
  for (uint64_t seed = 0; seed < 25; ++seed) {
    Dice dice(seed);
    std::string text;
    const std::vector<TestMachine> machines = randomMachines(dice, 8, text);
    // For each machine, the conditions that it meets.
    std::vector<unsigned> met(machines.size());
    text += "request r { pick host in nodes;\n";
    for (int i = 0; i < Conditions; ++i) {
      const int divisor = dice.between(2, 4);
      const int remainder = dice.between(0, 1);
      text += fmt::format("condition (host.Mips + {}) % {} != {};\n", i, divisor, remainder);
      for (const auto [machine, bits] : llvm::zip(machines, met))
        bits |= (machine.mips + i) % divisor != remainder ? 1U << i : 0;
    }
    auto isConflict = [&](unsigned subset) {
      return llvm::none_of(met, [&](unsigned bits) { return (bits & subset) == subset; });
    };
    if (!isConflict((1U << Conditions) - 1))
      continue;
    ++conflicts;
    Requested requested(text + "}");
    unsigned found = 0;
    for (const selection::Obstacle& obstacle :
         selection::findObstruction(requested.problem, requested.sieve, {}).obstacles)
      found |= 1U << obstacle.index;
    BOOST_TEST(isConflict(found), text);
    for (unsigned subset = 0; subset < 1U << Conditions; ++subset)
      BOOST_TEST((!isConflict(subset) || std::popcount(subset) >= std::popcount(found)), text);
  }
  BOOST_TEST(conflicts > 5);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
