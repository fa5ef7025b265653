// What changes a workflow between compiling and planning.
#pragma once

#include "ir/model/network.h"
#include "ir/model/workflow.h"
#include "tools/driver/session.h"

namespace rsl {

/// Applies `--history`, the replicas of outputs, `--progress` and `--max-disk`, in that order. Returns
/// whether the last has added edges, so that what is proved of the result need not hold for the program.
bool adaptWorkflow(Session& session, Workflow& workflow, const Network& network);

/// Gives tasks the work, memory and output sizes that earlier runs in this directory have measured.
void learnFromHistory(Session& session, Workflow& workflow);

/// Leaves what the run at `path`, a folder or a DAGMan log, has yet to do. Running tasks stay where they are.
void continueFromProgress(Session& session, Workflow& workflow, const Network& network, llvm::StringRef path);

} // namespace rsl
