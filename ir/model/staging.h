// Data that enters or leaves a workflow.
#pragma once

#include "ir/model/network.h"
#include "ir/model/workflow.h"

namespace rsl {

struct Fetch {
  Transfer transfer;
  /// Null if it comes from home, or is everywhere.
  const Replica* replica = nullptr;
};

/// How an input that no task writes gets to `zone`: from the replica that arrives first, then the cheapest;
/// else from home.
Fetch fetchOf(const Workflow& workflow, const Network& network, const File& file, ZoneId zone);

/// For all such inputs of a task: when the last arrives, and what they all cost.
Transfer stageIn(const Workflow& workflow, const Network& network, TaskId task, ZoneId zone);

/// Likewise for the outputs that no task reads, on their way home.
Transfer stageOut(const Workflow& workflow, const Network& network, TaskId task, ZoneId zone);

} // namespace rsl
