// The deployment planner against brute force, on seeded domains with other ratios, weak nodes and several
// goals.
#include "ir/support/text.h"
#include "ir/support/tolerance.h"
#include "tests/support/dice.h"
#include "tests/support/sandbox.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <random>
#include <set>

namespace rsl::test {
namespace {

/// A whole stream has two parts, and the first can be packed. A stream of scale `s` has the rate `s *
/// weight`.
struct StreamWorld {
  enum Stream : uint8_t { Whole, First, Second, Packed };
  struct Converter {
    std::vector<Stream> inputs;
    std::vector<Stream> outputs;
    double fixedCost;
    double cpuPerRate;
  };
  struct Wire {
    int from;
    int to;
    double capacity;
  };

  std::array<double, 4> weights{};
  bool isUnicast = false;
  double supply = 0;
  std::vector<Converter> converters;
  std::vector<double> cpus;
  std::vector<Wire> wires;
  /// The node and the rate of each client. The server is on node 0.
  std::vector<std::pair<int, double>> clients;

  explicit StreamWorld(unsigned seed) {
    std::mt19937 random(seed);
    auto pick = [&](std::initializer_list<double> values) {
      return values.begin()[random() % values.size()];
    };
    const double share = pick({0.5, 0.6, 0.7, 0.8});
    weights = {1, share, 1 - share, share * pick({0.25, 0.5})};
    isUnicast = seed % 4 == 3;
    supply = pick({100, 200, 200});
    auto add = [&](std::vector<Stream> inputs, std::vector<Stream> outputs) {
      converters.push_back({std::move(inputs), std::move(outputs), pick({1, 2, 5}), pick({0.1, 0.2})});
    };
    if (isUnicast) {
      add({Whole}, {Packed});
      add({Packed}, {Whole});
    } else {
      add({Whole}, {First, Second});
      add({First, Second}, {Whole});
      add({First}, {Packed});
      add({Packed}, {First});
    }
    const int nodes = seed % 2 == 0 ? 4 : 3;
    for (int node = 0; node < nodes; ++node) {
      cpus.push_back(pick({0, 20, 30, 30, 60}));
      if (node > 0)
        wires.push_back({static_cast<int>(random() % node), node, pick({45, 60, 70, 100, 150})});
    }
    if (random() % 2 == 0)
      wires.push_back({0, nodes - 1, pick({30, 45, 60})});
    clients.emplace_back(nodes - 1, pick({60, 80, 90}));
    if (seed % 2 == 1)
      clients.emplace_back(1, pick({40, 60, 90}));
  }

  std::string describeConverter(size_t index) const {
    const Converter& converter = converters[index];
    std::string text = fmt::format("component C{} {{\n", index);
    std::string total = "0";
    for (const Stream input : converter.inputs) {
      text += fmt::format("  requires i{0} : S{0}; condition i{0}.rate * {1} == i{2}.rate * {3};\n", +input,
                          weights[converter.inputs[0]], +converter.inputs[0], weights[input]);
      total += fmt::format(" + i{}.rate", +input);
    }
    for (const Stream output : converter.outputs)
      text += fmt::format("  implements o{0} : S{0}; effect o{0}.rate = i{1}.rate * {2} / {3};\n", +output,
                          +converter.inputs[0], weights[output], weights[converter.inputs[0]]);
    return text +
           fmt::format(
               "  let total = {0}; condition node.cpu >= total * {1}; effect node.cpu -= total * {1};\n"
               "  cost {2} + total / 10;\n}}\n",
               total, converter.cpuPerRate, converter.fixedCost);
  }

  std::string program() const {
    std::string text =
        fmt::format("template S {{ property rate degradable {};\n"
                    "  cross {{ condition link.capacity >= rate; effect link.capacity -= rate; cost 1 + rate "
                    "/ 10; }} }}\n"
                    "interface S0 : S; interface S1 : S; interface S2 : S; interface S3 : S;\n"
                    "component Server {{ implements s : S0; effect s.rate = {}; }}\n"
                    "component Client {{ requires s : S0; wants = 0; condition s.rate >= wants; }}\n",
                    isUnicast ? "consumed" : "", supply);
    for (size_t index = 0; index < converters.size(); ++index)
      text += describeConverter(index);
    for (size_t node = 0; node < cpus.size(); ++node)
      text += fmt::format("node n{} {{ cpu = {}; }}\n", node, cpus[node]);
    for (const Wire& wire : wires)
      text += fmt::format("link n{} -- n{} {{ capacity = {}; }}\n", wire.from, wire.to, wire.capacity);
    text += "deployment d { given Server on n0;\n";
    for (const auto& [node, rate] : clients)
      text += fmt::format("  goal Client on n{} {{ wants = {}; }}\n", node, rate);
    return text + "}\n";
  }
};

/// Feeds each need from every instance that is there, and from every new action at every scale.
class EveryDeployment {
public:
  EveryDeployment(const StreamWorld& world, double limit) : world_(world), best_(limit), left_(world.cpus) {
    for (const StreamWorld::Wire& wire : world.wires)
      left_.push_back(wire.capacity);
    made_.push_back({StreamWorld::Whole, 0, world.supply, 0});
    ancestors_.push_back(0);
    double sum = 0;
    for (const auto& [node, rate] : world.clients) {
      needs_.push_back({StreamWorld::Whole, node, rate, Nobody});
      scales_.insert(rate);
      sum += rate;
    }
    if (world.isUnicast)
      scales_.insert(sum);
  }

  /// The least cost, or the limit if no plan is below it.
  double cheapest() {
    feedNext(static_cast<double>(world_.clients.size()));
    return best_;
  }

private:
  static constexpr size_t Nobody = ~size_t{0};
  struct Flow {
    StreamWorld::Stream stream;
    int node;
    double scale;
    size_t action;
    /// Of a need: a bit for each stream and node downstream of it. Making one of those again gains nothing.
    uint32_t downstream = 0;

    uint32_t bit() const { return 1U << ((4 * node) + stream); }
  };

  void feedNext(double cost) {
    if (cost >= best_)
      return;
    if (needs_.empty()) {
      best_ = cost;
      return;
    }
    const Flow need = needs_.back();
    if (need.downstream & need.bit())
      return;
    needs_.pop_back();
    for (size_t index = 0; index < made_.size(); ++index)
      feedFrom(index, need, cost);
    for (const double scale : scales_) {
      if (scale < need.scale)
        continue;
      for (size_t index = 0; index < world_.converters.size(); ++index)
        place(index, scale, need, cost);
      for (size_t index = 0; index < world_.wires.size(); ++index)
        cross(index, scale, need, cost);
    }
    needs_.push_back(need);
  }

  void feedFrom(size_t index, const Flow& need, double cost) {
    const Flow source = made_[index];
    const uint64_t upstream = ancestors_[source.action] | uint64_t{1} << source.action;
    if (source.stream != need.stream || source.node != need.node || source.scale < need.scale ||
        (need.action != Nobody && (upstream >> need.action & 1)))
      return;
    const std::vector<uint64_t> before = ancestors_;
    for (size_t action = 0; action < ancestors_.size() && need.action != Nobody; ++action)
      if (action == need.action || (ancestors_[action] >> need.action & 1))
        ancestors_[action] |= upstream;
    made_[index].scale -= world_.isUnicast ? need.scale : 0;
    feedNext(cost);
    made_[index] = source;
    ancestors_ = before;
  }

  void place(size_t index, double scale, const Flow& need, double cost) {
    const StreamWorld::Converter& converter = world_.converters[index];
    double rate = 0;
    for (const StreamWorld::Stream input : converter.inputs)
      rate += scale * world_.weights[input];
    int& uses = uses_[{-1, index, need.node}];
    if (uses++ == 0 && llvm::is_contained(converter.outputs, need.stream))
      act(converter, need.node, scale, need, left_[need.node], rate * converter.cpuPerRate,
          cost + converter.fixedCost + (rate / 10));
    --uses;
  }

  void cross(size_t index, double scale, const Flow& need, double cost) {
    const StreamWorld::Wire& wire = world_.wires[index];
    const double rate = scale * world_.weights[need.stream];
    int& uses = uses_[{need.stream, index, need.node}];
    if (uses++ < std::ssize(world_.clients) && (wire.from == need.node || wire.to == need.node))
      act({{need.stream}, {need.stream}, 0, 0}, wire.from + wire.to - need.node, scale, need,
          left_[world_.cpus.size() + index], rate, cost + 1 + (rate / 10));
    --uses;
  }

  void act(const StreamWorld::Converter& converter, int inputNode, double scale, const Flow& need,
           double& left, double taken, double cost) {
    if (!atMost(taken, left))
      return;
    const double before = std::exchange(left, left - taken);
    for (const StreamWorld::Stream input : converter.inputs)
      needs_.push_back({input, inputNode, scale, ancestors_.size(), need.downstream | need.bit()});
    for (const StreamWorld::Stream output : converter.outputs)
      made_.push_back({output, need.node, scale, ancestors_.size()});
    ancestors_.push_back(0);
    for (size_t index = made_.size() - converter.outputs.size(); index < made_.size(); ++index)
      feedFrom(index, need, cost);
    ancestors_.pop_back();
    made_.resize(made_.size() - converter.outputs.size());
    needs_.resize(needs_.size() - converter.inputs.size());
    left = before;
  }

  const StreamWorld& world_;
  double best_;
  /// Of each node, and then of each wire.
  std::vector<double> left_;
  std::set<double> scales_;
  std::vector<Flow> needs_;
  std::vector<Flow> made_;
  /// For each action, a bit for each that feeds it, however indirectly.
  std::vector<uint64_t> ancestors_;
  std::map<std::tuple<int, size_t, int>, int> uses_;
};

double planFigure(llvm::StringRef json, llvm::StringRef name) {
  return std::stod(json.split(fmt::format("\n  \"{}\": ", name)).second.str());
}

bool claimsOptimum(llvm::StringRef json) { return json.contains("\"optimal\": true"); }

} // namespace

BOOST_AUTO_TEST_SUITE(deployments_test)

BOOST_AUTO_TEST_CASE(auto_equals_brute_force) {
  const unsigned worlds = seedCount(120);
  const Sandbox sandbox;
  unsigned plans = 0;
  for (unsigned seed = 0; seed < worlds; ++seed) {
    const StreamWorld world(seed);
    BOOST_TEST_CONTEXT("seed " << seed << '\n' << world.program()) {
      sandbox.write("world.rsl", world.program());
      const Outcome outcome = sandbox.run("rslc plan world.rsl --format json");
      if (outcome.status != 0) {
        BOOST_TEST(outcome.status == 3, outcome.err);
        BOOST_TEST(EveryDeployment(world, Unlimited).cheapest() == Unlimited);
        continue;
      }
      ++plans;
      const double cost = planFigure(outcome.out, "cost");
      const double least = EveryDeployment(world, cost + 1e-3).cheapest();
      BOOST_TEST(nearlyEqual(cost, least), "planned " << cost << ", brute force " << least);
      BOOST_TEST(claimsOptimum(outcome.out));
    }
  }
  BOOST_TEST_MESSAGE(plans << " of " << worlds << " have a plan");
  BOOST_TEST(plans > worlds / 4);
  BOOST_TEST(plans < worlds);
}

BOOST_AUTO_TEST_CASE(many_goals_get_one_plan_and_a_bound_at_any_thread_count) {
  const Sandbox sandbox;
  const std::string clusters = word(sourcePath("bench/clusters.rsl"));
  const std::string command =
      "rslc plan " + clusters + " --set clusters=16 --set goals=10 --effort 1 --format json";
  const std::string plan = sandbox.output(command + " --threads 1");
  BOOST_TEST(plan == sandbox.output(command + " --threads 4"));
  BOOST_TEST(planFigure(plan, "bound") > planFigure(plan, "cost") / 2);
  sandbox.write("plan.json", plan);
  BOOST_TEST(sandbox.run("rslc verify plan.json " + clusters).status == 0);
}

BOOST_AUTO_TEST_CASE(four_goals_on_a_thousand_nodes_are_solved_to_the_optimum) {
  BOOST_TEST(claimsOptimum(Sandbox().output("rslc plan " + word(sourcePath("bench/clusters.rsl")) +
                                            " --set goals=4 --format json")));
}

BOOST_AUTO_TEST_CASE(trees_that_disagree_about_where_to_merge_are_reconciled) {
  BOOST_TEST(claimsOptimum(
      Sandbox().output("rslc plan " + word(sourcePath("bench/trees.rsl")) +
                       " --set clusters=20 --set goals=4 --set seed=2 --effort 1 --format json")));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
