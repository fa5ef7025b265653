#pragma once

#include "backends/workflow_backend.h"
#include "tools/driver/pipelines/pipeline.h"

namespace rsl {

/// What a run needs of a workflow's pipeline.
class WorkflowTarget : public TargetPipeline {
public:
  virtual const Workflow& workflow() const = 0;
  /// What has happened so far. The next plan is for the rest.
  virtual Progress& progress() = 0;

  /// These two need a plan. The first takes a task out of the job that the plan has joined it to.
  virtual void separate(TaskId task) = 0;
  virtual PlannedWorkflow planned() const = 0;

  WorkflowTarget* asWorkflow() final { return this; }
};

} // namespace rsl
