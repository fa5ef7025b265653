// Placed components as Kubernetes objects: a Deployment and a Service for each.
#pragma once

#include "ir/model/compilation.h"
#include "ir/model/launch.h"
#include "ir/model/network.h"

namespace rsl {

/// A component on its node, whichever kind of plan put it there.
struct Workload {
  struct Input {
    Symbol port;
    /// Among the workloads.
    size_t provider = 0;
    /// The properties at which it is used.
    std::vector<std::pair<Symbol, Value>> values = {};
  };

  /// Says which it is among those of its target.
  std::string name;
  llvm::StringRef component;
  const Launch* launch = nullptr;
  const Node* node = nullptr;
  SourceRange origin;
  /// It is running already.
  bool isGiven = false;
  std::vector<Input> inputs = {};
  /// The workloads that it has a connection with. Their addresses go into its environment.
  std::vector<size_t> peers = {};
  /// What it takes of the node, in cores and bytes.
  double cpus = 0;
  double memory = 0;

  /// Notes what an effect subtracts from an attribute of the node. The node's own figure is not read, since
  /// it may be unlimited.
  void take(Symbol attribute, const Expr& newValue, llvm::function_ref<Value(const Expr&)> evaluate);
};

/// Writes YAML for `kubectl apply`, or reports what Kubernetes cannot take. `path` is `-`, a pipe or a
/// device, a file that ends in `.yaml` or `.yml`, or else a folder.
void emitKubernetes(llvm::StringRef target, llvm::ArrayRef<Workload> workloads, const Network& network,
                    Compilation& compilation, llvm::StringRef path, llvm::raw_ostream& standardOutput);

} // namespace rsl
