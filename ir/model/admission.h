#pragma once

#include "ir/model/network_host.h"
#include "ir/model/workflow.h"

namespace rsl {

/// Why a node does not take a task.
enum class Refusal : uint8_t {
  None,
  NoMachines,
  /// A machine has too little of one of the `ResourceKinds`.
  Size,
  /// A task would hold more of a resource than there is.
  HoldCount,
  /// The `Requirements` of a resource that it would hold.
  HoldPolicy,
  Condition,
  /// The node's own `Requirements`.
  Policy,
  /// The performance model gives no time there.
  NoRuntime,
};

/// How a class of tasks fares on a node.
struct Fit {
  Refusal refusal = Refusal::None;
  /// Which of the kinds of resource, the holds or the conditions it is refused for.
  uint32_t culprit = 0;
  /// The run time is `fixedTime + work / speed`.
  double fixedTime = 0;
  double speed = 1;

  bool admitted() const { return refusal == Refusal::None; }
  double runtime(double work) const { return fixedTime + (work / speed); }
};

/// ", since the node has no 'sped'; did you mean 'speed'?", or empty if it has all that `expr` reads.
std::string describeAbsence(const Expr& expr, const Node& node);

/// Why `fit` is a refusal: "it needs 8 cores, and a machine has 4".
std::string describeRefusal(const Fit& fit, const TaskClass& tasks, const Node& node, const Pool& pool);

/// Tries classes of tasks on nodes, with the plain evaluator. One for each thread.
class Admission {
public:
  Admission(Environment& environment, const Network& network)
      : pool_(network.pool()), host_(network), evaluator_(environment, scratch_, &host_) {}

  /// Leaves out `max_runtime`, which depends on each task's work.
  Fit fit(const TaskClass& tasks, const Node& node, uint32_t attempt = 1);

  /// The value of one of a task's late expressions. It is valid until the next call.
  Value evaluate(const Expr& expr, const TaskClass& tasks, const Node& node, uint32_t attempt = 1);

private:
  /// Whether the `Requirements` of `owner`, if it has any, accept such a task.
  bool accepts(const Ad& owner, const TaskClass& tasks);

  const Pool& pool_;
  Arena scratch_;
  NetworkHost host_;
  Evaluator evaluator_;
};

/// The fits of a workflow's tasks, each class tried at most once on a node.
class FitCache {
public:
  FitCache(const Workflow& workflow, const Network& network, Environment& environment)
      : workflow_(workflow), pool_(network.pool()), admission_(environment, network) {}

  /// Valid until the next call.
  const Fit& of(TaskId task, NodeId node);

private:
  const Workflow& workflow_;
  const Pool& pool_;
  Admission admission_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Fit> fits_;
};

} // namespace rsl
