// Emitted manifests on a real control plane, which scripts/with-kubernetes installs with micromamba.
#include "tests/support/sandbox.h"

#include <llvm/Support/Program.h>

namespace rsl::test {
namespace {

boost::test_tools::assertion_result hasMicromamba(boost::unit_test::test_unit_id /*test*/) {
  const bool present = std::getenv("KUBERNETES_PREFIX") || llvm::sys::findProgramByName("micromamba");
  if (!present)
    BOOST_TEST_MESSAGE("skipped, since micromamba is absent and KUBERNETES_PREFIX is not set");
  return present;
}

} // namespace

BOOST_AUTO_TEST_SUITE(kubernetes_test, *boost::unit_test::precondition(hasMicromamba))

BOOST_AUTO_TEST_CASE(the_api_server_accepts_the_manifests) {
  const Sandbox sandbox;
  const std::string odd = word(sourcePath("tests/files/kubernetes/manifests.rsl"));
  sandbox.output("rslc emit " + word(sourcePath("examples/secure.rsl")) + " --to kubernetes -o shop\n" +
                 "rslc emit " + odd + " --target odd --to kubernetes -o odd.yaml\nrslc emit " +
                 word(sourcePath("tests/files/kubernetes/recipe.rsl")) +
                 " --target site --to kubernetes -o site.yaml\nrslc emit " +
                 word(sourcePath("tests/files/kubernetes/settings.rsl")) +
                 " --to kubernetes -o settings.yaml");
  sandbox.write("apply.sh", R"(kubectl apply --dry-run=server -f shop
    kubectl apply --dry-run=server --validate=strict --warnings-as-errors -f settings.yaml | wc -l
    kubectl apply -f odd.yaml -f site.yaml | wc -l
    kubectl get deployments -l app.kubernetes.io/part-of=odd,app.kubernetes.io/name=web \
      -o 'jsonpath={.items[0].spec.template.spec.containers[0].env[?(@.name=="TEXT")].value}'
    sed 's/containerPort/containerPart/' shop/shop.yaml | kubectl apply --dry-run=server -f - >/dev/null 2>&1 ||
      echo ' and a mistake is refused')");
  BOOST_TEST(sandbox.output(word(sourcePath("scripts/with-kubernetes")) + " bash -e -o pipefail apply.sh") ==
             R"(service/shop-database-vault created (server dry run)
deployment.apps/shop-encrypt-gateway created (server dry run)
service/shop-encrypt-gateway created (server dry run)
deployment.apps/shop-decrypt-branch created (server dry run)
service/shop-decrypt-branch created (server dry run)
deployment.apps/shop-shop-kiosk created (server dry run)
service/shop-shop-kiosk created (server dry run)
6
12
a: "b" # $$(HOME)
é)"
             "\u2028\x7f and a mistake is refused\n");
}

BOOST_AUTO_TEST_CASE(the_scheduler_binds_the_shop_as_planned_and_its_listing_moves_nothing) {
  BOOST_TEST(Sandbox().output(word(sourcePath("scripts/with-kubernetes")) + ' ' +
                              word(sourcePath("tests/data/shop-on-a-cluster.sh")) + ' ' +
                              word(sourcePath("examples/shop.rsl"))) == R"(17 deployment.apps 11 service
17 pods are where they were planned
3 are behind the frontend's Service
Plan for request shop: value 0, then 0.397 an hour, the best possible.
Nothing moves.
Plan for request shop: value 0, then 0.397 an hour, the best possible.
Nothing moves.
Nothing moves.
Nothing moves.
Nothing moves.
Cpus = 2; Cpus = 2.1;
)");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
