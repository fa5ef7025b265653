// Emitted manifests on a real API server, which scripts/with-kubernetes installs with micromamba.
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
                 " --target site --to kubernetes -o site.yaml");
  sandbox.write("apply.sh", R"(kubectl apply --dry-run=server -f shop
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
12
a: "b" # $$(HOME)
é)"
             "\u2028\x7f and a mistake is refused\n");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace rsl::test
