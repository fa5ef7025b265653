// Pools as real schedulers describe them.
#include "ir/support/text.h"
#include "tests/support/engine_checks.h"

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): the inner one is the suite's macro
namespace rsl::test {

BOOST_AUTO_TEST_SUITE(live_pools_test)

BOOST_AUTO_TEST_CASE(each_saved_listing_gives_the_node, *boost::unit_test::precondition(hasSharedData)) {
  const Sandbox sandbox;
  sandbox.write("w.rsl", "workflow w { task t; }");
  for (const char* name : {"scontrol-show-nodes.txt", "scontrol-show-nodes-o.txt",
                           "scontrol-show-partitions.txt", "scontrol-show-partitions-o.txt", "sinfo.json"})
    BOOST_TEST(sandbox.output("rslc ir w.rsl " + word(sharedPath("data/schedulers") / name) +
                              " | grep -oE '^node [^ ]+|Cpus = 4; Memory = 4096;|slurm.*'") ==
                   "node node1\nCpus = 4; Memory = 4096;\nslurm.partition = \"a\"\n",
               name);
}

BOOST_AUTO_TEST_CASE(htcondor_is_asked, *boost::unit_test::precondition(hasHTCondor)) {
  const Sandbox sandbox;
  sandbox.write("w.rsl", "workflow w { task t { condition node.OpSys == \"LINUX\"; } }");
  const std::string plan = sandbox.output("cp $(which rslc) .; [ $EUID != 0 ] || chown -R nobody .\n" +
                                          word(sourcePath("scripts/with-htcondor")) +
                                          " ./rslc plan w.rsl --pool htcondor --format json");
  BOOST_TEST(llvm::StringRef(plan).contains("\"node\": \"slot1@"), plan);
}

BOOST_AUTO_TEST_CASE(slurm_is_asked_and_a_task_goes_where_it_fits,
                     *boost::unit_test::precondition(hasSlurm)) {
  const Sandbox sandbox;
  sandbox.write("w.rsl", "workflow w { task t { work = 2 h; } }");
  // The default partition becomes too short, and the other one long enough.
  sandbox.write("ask.sh", R"(scontrol update PartitionName=a MaxTime=30
    scontrol update PartitionName=b MaxTime=1-00:00:00
    rslc ir w.rsl --pool slurm | grep -oE 'max_runtime = [0-9]+|slurm\..*'
    echo 'workflow w { task t { work = 2 d; } }' | rslc lint - --pool slurm | grep -o 'takes too long')");
  BOOST_TEST(sandbox.output(word(sourcePath("scripts/with-slurm")) + " bash -e ask.sh") ==
             "max_runtime = 86400\nslurm.partition = \"b\"\ntakes too long\n");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
