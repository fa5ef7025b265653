#pragma once

#include "ir/model/network_host.h"
#include "ir/model/workflow.h"

namespace rsl {

/// Why a node does not take a task.
enum class Refusal : uint8_t {
  None,
  NoMachines,
  Cpus,
  Memory,
  Disk,
  Gpus,
  Condition,
  /// The node's own `Requirements`.
  Policy,
  /// The performance model gives no time there.
  NoRuntime,
};

/// How a class of tasks fares on a node.
struct Fit {
  Refusal refusal = Refusal::None;
  /// The condition that failed.
  uint32_t condition = 0;
  /// The run time is `fixedTime + work / speed`.
  double fixedTime = 0;
  double speed = 1;

  bool admitted() const { return refusal == Refusal::None; }
  double runtime(double work) const { return fixedTime + (work / speed); }
};

/// ", since the node has no 'sped'; did you mean 'speed'?", or empty if it has all that `expr` reads.
std::string describeAbsence(const Expr& expr, const Node& node);

/// Why `fit` is a refusal: "it needs 8 cores, and a machine has 4".
std::string describeRefusal(const Fit& fit, const TaskClass& tasks, const Node& node);

/// Tries classes of tasks on nodes, with the plain evaluator. One for each thread.
class Admission {
public:
  Admission(Environment& environment, const Network& network)
      : host_(network), evaluator_(environment, scratch_, &host_) {}

  /// Leaves out `max_runtime`, which depends on each task's work.
  Fit fit(const TaskClass& tasks, const Node& node, uint32_t attempt = 1);

  /// The value of one of a task's late expressions. It is valid until the next call.
  Value evaluate(const Expr& expr, const TaskClass& tasks, const Node& node, uint32_t attempt = 1);

private:
  Arena scratch_;
  NetworkHost host_;
  Evaluator evaluator_;
};

} // namespace rsl
