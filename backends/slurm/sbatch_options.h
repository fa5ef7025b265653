#pragma once

#include "backends/workflow_backend.h"

namespace rsl {

/// A run of attempts, counted from 0, that ask for the same and so can share one Slurm job.
struct SlurmStage {
  uint32_t firstRetry = 0;
  uint32_t lastRetry = 0;
  /// As shell words.
  std::string options;
};

/// For a job of `size` tasks with the class and the node of `task`. Reports what Slurm cannot take.
std::vector<SlurmStage> slurmStagesFor(const PlannedWorkflow& planned, TaskId task, size_t size);

} // namespace rsl
