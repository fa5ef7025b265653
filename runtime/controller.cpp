// A run as a whole: its beginning, the loop, and its end. job_steps.cpp has the life of one job.
#include "runtime/controller.h"

#include "runtime/freshness/fetched.h"

#include <csignal>

namespace rsl {
namespace {

/// How often it looks for a cancel, and thinks of a new forecast.
constexpr double TickSeconds = 0.2;

} // namespace

void requestCancel(const RunFolder& folder) { std::ignore = writeText(folder.file("cancel"), ""); }

void forgetCancel(const RunFolder& folder) { removeTree(folder.file("cancel")); }

Controller::Controller(const PlannedWorkflow& planned, Freshness& freshness, const Survey& survey,
                       const RunOptions& options, std::vector<OpenJob> open)
    : planned_(planned), workflow_(planned.workflow), freshness_(freshness), journal_(freshness.journal),
      survey_(survey), options_(options), open_(std::move(open)),
      machine_(options.engine == RunEngine::Local ? examineThisMachine(workflow_) : ThisMachine()),
      places_(planned.network.pool()), jobs_(planned),
      dispatcher_(options.engine == RunEngine::Local
                      ? dispatchLocally(planned, jobs_, machine_, options.mostJobs)
                      : dispatchOnScheduler(planned, jobs_, options.mostJobs)),
      attempts_(freshness), holds_(freshness, survey),
      forecaster_(planned, journal_, began_, places_.isTrial(options.engine)),
      tasks_(workflow_.graph.vertexCount()), stepper_(loop_, [this] { step(); }),
      ticker_(loop_, [this] { tick(); }) {
  for (const TaskId task : workflow_.tasks.ids())
    if (survey.isDue(task))
      tasks_[task] = {.stage = Stage::Waiting, .mayBeUpToDate = survey.needOf(task) == Need::Maybe};
  // A scheduler's jobs outlive a machine that is shut down.
  for (const int signal : {SIGINT, SIGTERM})
    loop_.onSignal(signal, [this] {
      isLeaving_ = options_.engine != RunEngine::Local;
      isLeaving_ ? loop_.stop() : cancel();
    });
}

Executor& Controller::executorFor(RunEngine engine) {
  std::unique_ptr<Executor>& executor = executors_[engine];
  if (!executor)
    executor =
        makeExecutor(engine, {loop_, journal_.folder(), *this, &planned_, &freshness_.texts, machine_.gpus});
  return *executor;
}

void Controller::perform(bool isHeavy, EventLoop::Callback work, EventLoop::Callback then) {
  stepper_.within(0);
  if (!isHeavy) {
    work();
    return then();
  }
  ++offloaded_;
  loop_.offload(std::move(work), [this, then = std::move(then)] {
    --offloaded_;
    then();
    stepper_.within(0);
  });
}

void Controller::adopt(OpenJob& open, const llvm::StringMap<TaskId>& tasks) {
  ActiveJob& job = active_[open.left.token];
  job.engine = open.engine;
  job.isAdopted = true;
  const Pool& pool = planned_.network.pool();
  for (const AttemptBegin& begin : open.attempts) {
    const TaskId task = tasks.lookup(begin.task);
    if (!task || !survey_.isDue(task)) {
      job.strangers.push_back(begin.task);
      continue;
    }
    const NodeId node = pool.findNode(begin.node);
    const uint32_t retry = std::min(begin.retry, workflow_.classOf(task).retries);
    job.attempts.push_back(
        {freshness_.outline(task, node ? &pool.nodes()[node] : &planned_.nodeOf(task)), retry});
    job.attempts.back().hasBegun = true;
    job.isObsolete |= job.attempts.back().outline.definition.hashes != begin.definition;
    for (const Attempt& earlier : llvm::drop_end(job.attempts))
      if (llvm::is_contained(planned_.parents[task], earlier.task()))
        job.attempts.back().after.push_back(earlier.task());
    tasks_[task] = {.stage = Stage::Active, .retry = static_cast<uint16_t>(retry)};
    dispatcher_.adopt(rankOf(task), now());
    if (open.engine == RunEngine::Local)
      dispatcher_.start(rankOf(task), begin.time - began_);
  }
  job.isObsolete |= !job.strangers.empty();
  if (!job.attempts.empty())
    std::tie(open.left.task, open.left.retry) =
        std::pair(job.attempts.front().task(), job.attempts.front().retry);
  executorFor(open.engine).adopt(open.left);
  obsolete_ += job.isObsolete ? 1 : 0;
  if (job.isObsolete)
    executorFor(open.engine).cancel(open.left.token);
}

std::error_code Controller::begin() {
  llvm::StringMap<TaskId> tasks;
  for (const TaskId task : open_.empty() ? idsBelow<TaskId>(0) : workflow_.tasks.ids())
    if (journal_.recordsOf(workflow_.tasks[task].name).isOpen())
      tasks[workflow_.tasks[task].name] = task;
  for (OpenJob& open : open_)
    adopt(open, tasks);
  for (const TaskId task : workflow_.tasks.ids()) {
    if (!survey_.isDue(task) && planned_.isPlaced(task))
      forecaster_.noteSettled(task);
    if (survey_.isDue(task) && survey_.isForced(task))
      for (const FetchedInput& input : freshness_.texts.fetchedInputs(task, planned_.nodeOf(task)))
        expireFetchedCopy(journal_.folder(), input.path);
  }
  // A saved plan also has the tasks that are up to date.
  for (const Rank job : dispatcher_.problem().jobs.ids())
    if (dispatcher_.problem().jobs[job].task &&
        llvm::none_of(membersOf(job), [&](TaskId task) { return survey_.isDue(task); }))
      dispatcher_.skip(job);

  std::error_code error = executorFor(options_.engine).prepare();
  if (!error && (!journal_.append("") || journal_.trouble()))
    error = journal_.trouble();
  return error ? error : writeRoster(freshness_, survey_, options_.engine, &planned_);
}

void Controller::stopStarting(const std::string& why) {
  hasFailed_ = true;
  if (!std::exchange(isStopping_, true))
    notice(why);
  stepper_.within(0);
}

void Controller::cancel() {
  if (std::exchange(isCancelled_, true))
    return;
  isStopping_ = true;
  freshness_.stamper.abandon();
  for (const auto& job : active_)
    executorFor(job.second.engine).cancel(job.first());
  stepper_.within(0);
}

void Controller::tick() {
  if (isThere(journal_.folder().file("cancel")))
    cancel();
  if (!isStopping_ && !hasFailed_)
    forecaster_.update(dispatcher_, now());
  ticker_.within(TickSeconds);
}

void Controller::step() {
  if (hasEnded_)
    return;
  if (const std::error_code error = journal_.trouble())
    stopStarting(fmt::format("Nothing more is started, as the journal cannot grow: {}.", error.message()));
  while (!isStopping_) {
    const std::vector<Rank> arrivals = dispatcher_.takeArrivals();
    if (arrivals.empty())
      break;
    for (const Rank job : arrivals)
      judge(job);
  }
  if (!isStopping_ && obsolete_ == 0) {
    const std::vector<Rank> jobs = dispatcher_.dispatch(now());
    for (const Rank job : jobs)
      launch(job);
    // A scheduler's jobs outlive a power cut here, so their records must too.
    if (!jobs.empty() && options_.engine != RunEngine::Local)
      journal_.sync();
    if (dispatcher_.nextLook() < Unlimited)
      stepper_.within(dispatcher_.nextLook() - now());
  }
  if (active_.empty() && offloaded_ == 0 && (isStopping_ || dispatcher_.isFinished()))
    loop_.stop();
}

std::optional<RunOutcome> Controller::run() {
  stepper_.within(0);
  tick();
  loop_.run();
  if (isLeaving_) {
    freshness_.stamper.abandon();
    return std::nullopt;
  }
  // A cancel is still heard while the last large outputs are hashed.
  loop_.offload([this] { freshness_.stamper.finish(); }, [this] { loop_.stop(); });
  isStopping_ = true;
  hasEnded_ = true;
  const bool wasCancelled = isCancelled_;
  loop_.run();

  RunOutcome outcome = hasFailed_ || !journal_.append("") ? RunOutcome::Failed : RunOutcome::Done;
  outcome = wasCancelled ? RunOutcome::Cancelled : outcome;
  journal_.append(finishRecord(outcome));
  journal_.sync();
  return outcome;
}

} // namespace rsl
