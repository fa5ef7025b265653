#include "backends/slurm/sbatch_options.h"

#include "backends/shell/requests.h"
#include "ir/expr/interpolation.h"
#include "ir/model/admission.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rsl {
namespace {

/// `mail_type` and `'mail-type'` are both `--mail-type`.
std::string optionNamed(Symbol name) {
  std::string option = name.folded().text().ltrim('-').str();
  std::ranges::replace(option, '_', '-');
  return option;
}

std::string wholeMinutes(double seconds) { return shortestText(std::ceil(seconds / 60)); }

class SbatchOptions {
public:
  SbatchOptions(const PlannedWorkflow& planned, TaskId task)
      : tasks_(planned.workflow.classOf(task)), node_(planned.nodeOf(task)),
        diagnostics_(planned.compilation.diagnostics),
        admission_(planned.compilation.environment, planned.network),
        settings_(mergeSettings(Engine::Slurm, {planned.workflow.settings, node_.settings, tasks_.settings},
                                planned.compilation.environment.exprs)),
        demands_(wholeDemandsOf(planned, task, "Slurm")), host_(pinnedHostOf(planned, task)) {
    if (node_.isAnywhere && !tasks_.conditions.empty())
      diagnostics_
          .report(Code::Approximated, tasks_.conditions.front().origin, "Slurm cannot test a condition")
          .help(R"(declare nodes, and the plan will test it; or write slurm = [constraint = "..."])");
  }

  /// All but the time limit.
  std::string forRetry(uint32_t retry) {
    text_.clear();
    const WholeDemand& demand = demands_[std::min<size_t>(retry, demands_.size() - 1)];
    addUnlessSet({"cpus-per-task", "cpus-per-gpu"}, shortestText(demand.cpus));
    if (demand.memoryMiB > 0)
      addUnlessSet({"mem", "mem-per-cpu", "mem-per-gpu"}, shortestText(demand.memoryMiB) + 'M');
    if (demand.diskKiB > 0)
      addUnlessSet({"tmp"}, shortestText(std::ceil(demand.diskKiB * KiB / MiB)) + 'M');
    if (demand.gpus > 0)
      addUnlessSet({"gres", "gpus", "gpus-per-node", "gpus-per-task"}, "gpu:" + shortestText(demand.gpus));
    if (!host_.empty())
      addUnlessSet({"nodelist"}, host_.str());
    for (const Setting& setting : settings_)
      addSetting(setting, retry);
    return text_;
  }

  /// The script keeps each attempt to its timeout. Slurm's limit is for them all, with a minute to spare.
  std::string timeLimit(const SlurmStage& stage, size_t size) {
    double seconds = 0;
    for (uint32_t retry = stage.firstRetry; retry <= stage.lastRetry; ++retry) {
      const double timeout = tasks_.demands[std::min<size_t>(retry, tasks_.demands.size() - 1)].timeout;
      if (timeout == 0)
        return "";
      seconds += timeout * static_cast<double>(size);
    }
    text_.clear();
    // Over its partition's limit, a job would wait for ever.
    addUnlessSet({"time"}, wholeMinutes(std::min(seconds + 60,
                                                 std::max(60.0, std::floor(node_.maxRuntime / 60) * 60))));
    return text_;
  }

private:
  /// Adds the first of these options, unless a setting gives any of them.
  void addUnlessSet(std::initializer_list<llvm::StringRef> options, const std::string& value) {
    if (llvm::none_of(settings_, [&](const Setting& setting) {
          return llvm::is_contained(options, optionNamed(setting.name));
        }))
      text_ += ' ' + shellWord(fmt::format("--{}={}", *options.begin(), value));
  }

  static std::optional<std::string> textOf(Value value) {
    if (value.isQuantity() && value.dimension() == dimensions::Time)
      return wholeMinutes(value.asReal());
    if (value.isQuantity() && value.dimension() == dimensions::Data)
      return shortestText(std::ceil(value.asReal() / MiB)) + 'M';
    std::string text;
    if (value.isString() || (value.isNumber() && !value.isQuantity())) {
      appendScalar(text, value);
      return text;
    }
    if (!value.isEagerList())
      return std::nullopt;
    for (const Value item : value.asList()) {
      const std::optional<std::string> part = textOf(item);
      if (!part)
        return std::nullopt;
      text += (text.empty() ? "" : ",") + *part;
    }
    return text;
  }

  void addSetting(const Setting& setting, uint32_t retry) {
    static constexpr llvm::StringRef Ours[] = {
        "array",  "chdir",    "clusters",  "dependency", "error", "kill-on-invalid-dep",
        "output", "parsable", "test-only", "wait",       "wrap"};
    const std::string option = optionNamed(setting.name);
    auto refuse = [&](llvm::StringRef reason) {
      diagnostics_.report(Code::CannotEmit, setting.origin, "Slurm cannot take '{}': {}", setting.name,
                          reason);
    };
    if (llvm::is_contained(Ours, option))
      return refuse("rslc needs that option for itself");
    if (option.empty() || !llvm::all_of(option, [](char c) { return llvm::isAlnum(c) || c == '-'; }))
      return refuse("that is not the name of an option");
    const Value value = setting.value->op == Op::Literal
                            ? setting.value->literal
                            : admission_.evaluate(*setting.value, tasks_, node_, retry + 1);
    if (value.isBoolean())
      text_ += value.asBoolean() ? " --" + option : "";
    else if (const std::optional<std::string> text = textOf(value))
      text_ += ' ' + shellWord(fmt::format("--{}={}", option, *text));
    else
      refuse("it has no value that sbatch could read; text needs quotes");
  }

  const TaskClass& tasks_;
  const Node& node_;
  Diagnostics& diagnostics_;
  Admission admission_;
  Settings settings_;
  std::vector<WholeDemand> demands_;
  llvm::StringRef host_;
  std::string text_;
};

} // namespace

std::vector<SlurmStage> slurmStagesFor(const PlannedWorkflow& planned, TaskId task, size_t size) {
  SbatchOptions options(planned, task);
  std::vector<SlurmStage> stages;
  for (uint32_t retry = 0; retry <= planned.workflow.classOf(task).retries; ++retry) {
    std::string text = options.forRetry(retry);
    if (stages.empty() || stages.back().options != text)
      stages.push_back({retry, retry, std::move(text)});
    stages.back().lastRetry = retry;
  }
  for (SlurmStage& stage : stages)
    stage.options += options.timeLimit(stage, size);
  return stages;
}

} // namespace rsl
