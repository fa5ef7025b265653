#include "ir/model/admission.h"
#include "tests/support/compiled.h"
#include "tests/support/dice.h"
#include "tests/support/sandbox.h"

namespace rsl::test {
namespace {

std::string randomSize(Dice& dice, int depth);

std::string randomCondition(Dice& dice, int depth) {
  switch (depth == 0 ? 0 : dice.between(0, 4)) {
  case 1:
    return fmt::format("({} {} {})", randomCondition(dice, depth - 1), dice.oneOf({"&&", "||"}),
                       randomCondition(dice, depth - 1));
  case 2: return fmt::format("!{}", randomCondition(dice, depth - 1));
  case 3:
    return fmt::format("any(s >= {} for s in [{}, 2 GiB])", randomSize(dice, 0), randomSize(dice, depth - 1));
  default:
    return fmt::format("({} {} {})", randomSize(dice, depth), dice.oneOf({"<", "<=", "==", "!=", ">="}),
                       randomSize(dice, depth));
  }
}

/// An expression over the node `h`, in which attributes of three different units meet.
std::string randomSize(Dice& dice, int depth) {
  switch (depth == 0 ? 0 : dice.between(0, 5)) {
  case 1: return fmt::format("({} + {})", randomSize(dice, depth - 1), randomSize(dice, depth - 1));
  case 2: return fmt::format("({} {} h.Cpus)", randomSize(dice, depth - 1), dice.oneOf({"*", "/"}));
  case 3:
    return fmt::format("({} ? {} : {})", randomCondition(dice, depth - 1), randomSize(dice, 0),
                       randomSize(dice, depth - 1));
  case 4: return fmt::format("max({}, {})", randomSize(dice, depth - 1), randomSize(dice, 0));
  default:
    return dice.oneOf({"h.Memory", "h.Disk", "h.Cache", "1 GiB", "2048 MiB", "[1 GiB, 4 GiB][h.Cpus - 1]"});
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(frontend_test)

BOOST_AUTO_TEST_CASE(a_residual_condition_agrees_with_the_condition_on_a_known_node) {
  size_t admitted = 0;
  constexpr size_t Cases = 400;
  for (uint64_t seed = 0; seed < Cases; ++seed) {
    Dice dice(seed);
    const std::string text = fmt::format(R"(
      node n {{ Cpus = {}; Memory = {} GiB; Disk = {} GiB; Cache = {} GiB; }}
      fn fits(h) = {};
      workflow w {{ task late {{ condition fits(node); }} task early {{ condition fits(n); }} }})",
                                         dice.between(1, 2), dice.between(1, 3), dice.between(1, 3),
                                         dice.between(1, 3), randomCondition(dice, 3));
    Compiled compiled(text);
    const Program& program = compiled.valid();
    const Network network(program.pool);
    Admission admission(compiled.compilation.environment, network);
    auto admits = [&](size_t task) {
      return admission.fit(program.workflows[0].classOf(TaskId(task)), *program.pool.nodes().begin())
          .admitted();
    };
    BOOST_TEST_REQUIRE(admits(0) == admits(1), text);
    admitted += admits(0) ? 1 : 0;
  }
  BOOST_TEST((admitted > Cases / 4 && admitted < 3 * Cases / 4));
}

BOOST_AUTO_TEST_CASE(damaged_programs_get_a_program_or_a_diagnostic) {
  for (const std::filesystem::path& path : filesUnder(sourcePath("examples"), ".rsl")) {
    const std::string text = readFile(path);
    Dice dice(text.size());
    for (int edit = 0; edit < 150; ++edit) {
      std::string damaged = text;
      const size_t at = dice.between(0, static_cast<int>(text.size()) - 1);
      damaged.replace(at, dice.oneOf<size_t>({0, 1, 5, text.size()}),
                      dice.oneOf({"", "{", "}", "\"", ";", "[", ")", " f\"{", " node ", "\xC3"}));
      Compiled compiled(damaged);
      BOOST_TEST_REQUIRE(compiled.program.has_value() != compiled.compilation.diagnostics.hasErrors(),
                         damaged);
    }
  }
}

BOOST_AUTO_TEST_CASE(like_tasks_share_a_class_and_many_to_many_takes_one_barrier) {
  Compiled compiled(R"(
    workflow w {
      for i in 1..1000 {
        task a[i] { work = i * 1 s; memory = (i % 2 + 1) * 1 GiB; run = sh"echo {i}"; }
        task b[i] { memory = 1 GiB; after a; }
      }
    })");
  const Workflow& workflow = compiled.valid().workflows.front();
  BOOST_TEST(workflow.classes.size() == 2);
  BOOST_TEST(workflow.graph.vertexCount() == 2001);
  BOOST_TEST(workflow.graph.edgeCount() == 2000);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
