// Emitted DAGs on a real, throw-away pool. `scripts/test` installs HTCondor and sets HTCONDOR_PREFIX.
#include "ir/support/text.h"
#include "tests/support/engine_checks.h"

namespace rsl::test {
namespace {

boost::test_tools::assertion_result hasHTCondor(boost::unit_test::test_unit_id /*test*/) {
  const bool present = std::getenv("HTCONDOR_PREFIX") != nullptr;
  if (!present)
    BOOST_TEST_MESSAGE("skipped, since HTCONDOR_PREFIX is not set");
  return present;
}

} // namespace

struct CondorSandbox : Sandbox {
  std::string onPool(const std::string& script) const {
    write("on-pool.sh", script);
    return output("[ $EUID != 0 ] || chown -R nobody .\n" + word(sourcePath("scripts/with-htcondor")) +
                  " bash -e on-pool.sh");
  }

  /// DAGMan's exit status.
  int runDag(const std::string& dag) const {
    return std::stoi(onPool(fmt::format(R"(condor_submit_dag '{0}' >&2
      condor_wait -wait 200 '{0}.dagman.log' >&2
      sed -n 's/.*EXITING WITH STATUS //p' '{0}.dagman.out')",
                                        dag)));
  }
};

BOOST_FIXTURE_TEST_SUITE(htcondor_test, CondorSandbox, *boost::unit_test::precondition(hasHTCondor))

BOOST_AUTO_TEST_CASE(the_word_count_runs) {
  output("rslc emit " + word(sourcePath("examples/wordcount.rsl")) + " --to htcondor -o dag");
  BOOST_TEST(runDag("dag/wordcount.dag") == 0);
  BOOST_TEST(read("total.txt") == "10000\n");
}

BOOST_AUTO_TEST_CASE(tasks_run_where_they_were_planned) {
  write("sites.rsl", R"(
    node a { Site = "a"; htcondor = [requirements = TARGET.Site == "a"]; }
    node b { Site = "b"; speed = 100; htcondor = [requirements = TARGET.Site == "b"]; }
    template Where { run = sh"grep '^Site ' $_CONDOR_MACHINE_AD > {outputs}"; }
    workflow sites {
      for i in 1..3 { task planned[i] : Where { output f"planned{i}"; } }
      for i in 1..2 { task tied[i] : Where { output f"tied{i}"; condition regexp("^\\x61$", node.Site); after planned; } }
    })");
  output("rslc emit sites.rsl --to htcondor -o \"$PWD/dag\"");
  BOOST_TEST(runDag("dag/sites.dag") == 0);
  BOOST_TEST(output("cat planned? | uniq -c") == "      3 Site = \"b\"\n");
  BOOST_TEST(output("cat tied? | uniq -c") == "      2 Site = \"a\"\n");
}

BOOST_AUTO_TEST_CASE(a_failing_task_fails_the_dag_and_is_never_held) {
  write("fails.rsl", R"(workflow fails {
      task broken { output "never"; retries = 1; run = sh"echo 'out of luck' >&2; exit 3"; }
      task forgetful { output "forgotten"; run = ["true"]; }
      task child { input "never"; output "child"; run = sh"touch child"; }
    })");
  output("rslc emit fails.rsl --to htcondor -o dag");
  BOOST_TEST(runDag("dag/fails.dag") == 1);
  BOOST_TEST(output("grep -c 'return value 3' dag/fails.dag.nodes.log") == "2\n");
  BOOST_TEST(run("grep 'Job was held' dag/fails.dag.nodes.log").out == "");
  BOOST_TEST(read("dag/logs/0/broken-0.err") == "out of luck\n");
  BOOST_TEST(read("dag/logs/0/forgetful-1.err") == "rslc: the output forgotten is missing\n");
  BOOST_TEST((!has("never") && !has("forgotten") && !has("child")));
}

BOOST_AUTO_TEST_CASE(a_missing_input_fails_the_dag_too) {
  write("lacks.rsl", R"(workflow lacks { task t { input "absent"; run = ["true"]; } })");
  output("rslc emit lacks.rsl --to htcondor -o dag");
  BOOST_TEST(runDag("dag/lacks.dag") == 1);
}

BOOST_AUTO_TEST_CASE(text_arrives_intact) {
  writeAwkwardWorkflow(*this);
  output("rslc emit texts.rsl --to htcondor -o 'the dag'");
  BOOST_TEST(runDag("the dag/texts.dag") == 0);
  checkAwkwardResults(*this);
}

BOOST_AUTO_TEST_CASE(the_variants_submit_files_pass_a_dry_run,
                     *boost::unit_test::precondition(hasSharedData)) {
  output("cp " + word(sharedPath("specs")) +
         "/{variants.rsl,samples.csv,joint.py} . && rslc emit variants.rsl --to htcondor -o dag");
  BOOST_TEST(output("grep -c ^JOB dag/variants.dag") == "104\n");
  onPool(R"(for file in dag/*.sub; do condor_submit -dry-run "$file.ad" "$file"; done
            condor_submit -dry-run retry.ad rsl_retry=2 dag/align-0.sub)");
  BOOST_TEST(output("grep -hE '^(Request(Cpus|Memory)|AcctGroup)=' dag/align-0.sub.ad | sort") ==
             "AcctGroup=\"lab\"\nRequestCpus=4\nRequestMemory=8192\n");
  BOOST_TEST(output("grep ^RequestMemory retry.ad") == "RequestMemory=24576\n");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
