#include "backends/html/page.h"
#include "backends/text/table.h"
#include "backends/workflow_backend.h"
#include "ir/support/json.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rsl {
namespace {

/// Inside a script element, even a string could end it with `</script>`.
std::string scriptString(llvm::StringRef text) {
  return llvm::join(llvm::to_vector(llvm::split(jsonString(printable(text)), '<')), "\\u003c");
}

/// The lanes of one machine, given to tasks in order of their start.
class MachineLanes {
public:
  size_t size() const { return freeAt_.size(); }

  /// The first of `span` adjacent lanes that are free, or else new.
  size_t take(const Placement& placed, size_t span) {
    // With very many lanes, the search goes on from where it last ended, and not far.
    constexpr size_t MostLookedAt = 1024;
    const size_t from = size() > MostLookedAt && next_ < size() ? next_ : 0;
    size_t first = from;
    for (size_t lane = from; lane < std::min(size(), first + span); ++lane)
      if (clearlyLess(placed.start, freeAt_[lane]))
        first = lane < from + MostLookedAt ? lane + 1 : (lane = size());
    next_ = first + span;
    freeAt_.resize(std::max(size(), next_));
    std::fill_n(freeAt_.begin() + static_cast<ptrdiff_t>(first), span, placed.finish);
    return first;
  }

private:
  std::vector<double> freeAt_;
  size_t next_ = 0;
};

class WorkflowPage {
public:
  WorkflowPage(const PlannedWorkflow& planned, llvm::StringRef currency, llvm::raw_ostream& out)
      : planned_(planned), workflow_(planned.workflow), plan_(planned.plan), currency_(currency), out_(out),
        uses_(findNodeUses(plan_, workflow_, planned.network.pool())),
        path_(plannedCriticalPath(plan_, workflow_, planned.network)), page_(plan_.header, headlines(), out) {
  }

  void write() {
    if (!uses_.empty()) {
      writeGantt();
      writeNodes();
      writeResources();
      writeCurve();
      writeCriticalPath();
    }
    page_.finish();
  }

private:
  std::string money(double amount) const { return formatMoney(amount, currency_); }

  std::vector<HtmlPage::Headline> headlines() const {
    const bool isForCost = plan_.limits.objective() == Objective::Cost;
    const std::string gap = describeGap(plan_.value(), plan_.header);
    const std::string budget = plan_.limits.budget < Unlimited ? "budget " + money(plan_.limits.budget) : "";
    return {{"Time", formatDuration(plan_.makespan),
             isForCost ? "deadline " + formatDuration(plan_.limits.deadline) : gap},
            {"Cost", money(plan_.cost), isForCost && !gap.empty() ? gap : budget},
            {"Tasks", fmt::to_string(plan_.placedCount()), "on " + counted(uses_.size(), "node")}};
  }

  size_t spanOf(TaskId task) const {
    return static_cast<size_t>(std::clamp(workflow_.classOf(task).demand().cpus, 1.0, 64.0));
  }

  /// Gives each task lanes of its machine in which it overlaps no other, and writes the machines.
  IdVector<TaskId, uint32_t> writeLanes(llvm::ArrayRef<TaskId> byStart) {
    std::map<std::pair<NodeId, uint32_t>, std::vector<TaskId>> machines;
    for (const TaskId task : byStart)
      machines[{plan_.tasks[task].node, plan_.tasks[task].machine}].push_back(task);
    IdVector<TaskId, uint32_t> lanes(plan_.tasks.size());
    uint32_t count = 0;
    out_ << "\"machines\": [";
    for (const auto& [machine, tasks] : machines) {
      const Node& node = planned_.nodeOf(tasks.front());
      print(out_, R"({}{{"name": {}, "lane": {}}})", count > 0 ? "," : "",
            scriptString(node.count > 1 ? fmt::format("{} #{}", node.name, machine.second) : node.name.str()),
            count);
      MachineLanes own;
      for (const TaskId task : tasks)
        lanes[task] = count + own.take(plan_.tasks[task], spanOf(task));
      count += own.size();
    }
    print(out_, "],\n\"lanes\": {}", count);
    return lanes;
  }

  template <typename Range, typename Format>
  void writeArray(llvm::StringRef name, const Range& items, Format format) {
    print(out_, ",\n\"{}\": [", name);
    llvm::interleave(items, out_, [&](const auto& item) { print(out_, "{}", format(item)); }, ",");
    out_ << ']';
  }

  /// "align" for "align[liver]" and for "align_0017".
  llvm::StringRef familyOf(TaskId task) const {
    const llvm::StringRef family = familyName(workflow_.tasks[task].name).rtrim("0123456789_-.");
    return family.empty() ? "task" : family;
  }

  /// The tasks go by start, which gantt.js counts on.
  void writeGantt() {
    const std::vector<TaskId> tasks = tasksByStart(plan_);
    llvm::MapVector<llvm::StringRef, size_t> families;
    IdVector<TaskId, size_t> positions(plan_.tasks.size());
    for (const auto [position, task] : llvm::enumerate(tasks)) {
      families.insert({familyOf(task), families.size()});
      positions[task] = position;
    }
    page_.startSection("Schedule", "scroll to zoom, drag to move, point at a task");
    page_.addZoomButtons(
        R"(<input id="search" type="search" placeholder="Find a task" aria-label="Find a task">)"
        R"(<small id="found"></small><div id="legend"></div>)");
    out_
        << R"(<canvas id="gantt" role="img" aria-label="Gantt chart"></canvas><p id="details" role="status"></p>)"
        << "\n<script id=\"schedule\" type=\"application/json\">{";
    const IdVector<TaskId, uint32_t> lanes = writeLanes(tasks);
    print(out_, ",\n\"makespan\": {}, \"deadline\": {}", jsonReal(plan_.makespan),
          jsonReal(plan_.limits.deadline));
    writeArray("families", llvm::make_first_range(families), scriptString);
    writeArray("critical", path_, [&](TaskId task) { return positions[task]; });
    writeArray("name", tasks, [&](TaskId task) { return scriptString(workflow_.tasks[task].name); });
    writeArray("family", tasks, [&](TaskId task) { return families.lookup(familyOf(task)); });
    writeArray("lane", tasks, [&](TaskId task) { return lanes[task]; });
    writeArray("span", tasks, [&](TaskId task) { return spanOf(task); });
    writeArray("start", tasks, [&](TaskId task) { return fmt::format("{:.10g}", plan_.tasks[task].start); });
    writeArray("finish", tasks,
               [&](TaskId task) { return fmt::format("{:.10g}", plan_.tasks[task].finish); });
    out_ << "}</script>\n";
    page_.addScript("gantt.js");
  }

  void writeNodes() {
    const bool isFree = plan_.cost == 0;
    std::vector<std::vector<std::string>> rows{{"Node", "Tasks", "Machines", "Core time", "Cost"}};
    std::vector<double> shares;
    double transfers = plan_.cost;
    for (const NodeUse& use : uses_) {
      const Node& node = planned_.network.pool().nodes()[use.node];
      rows.push_back({node.name.str(), fmt::to_string(use.tasks),
                      node.isAnywhere ? "" : fmt::format("{} of {}", use.machines.size(), node.count),
                      formatDuration(use.coreSeconds), money(use.cost)});
      shares.push_back(isFree ? use.coreSeconds / std::max(uses_.front().coreSeconds, 1e-9)
                              : use.cost / plan_.cost);
      transfers -= use.cost;
    }
    if (transfers > 1e-6 * plan_.cost) {
      rows.push_back({"(transfers)", "", "", "", money(transfers)});
      shares.push_back(transfers / plan_.cost);
    }
    page_.startSection(isFree ? "Core time by node" : "Cost by node");
    page_.addTable("lrrrr", rows, shares);
  }

  void writeResources() {
    const std::vector<ResourceUse> uses = findResourceUses(plan_, workflow_, planned_.network.pool());
    if (uses.empty())
      return;
    std::vector<double> loads;
    loads.reserve(uses.size());
    for (const ResourceUse& use : uses)
      loads.push_back(use.load(plan_.makespan));
    page_.startSection("Shared resources", "their cost is part of the nodes'");
    page_.addTable("lrrrr", resourceTable(uses, plan_.makespan, currency_), loads);
  }

  void writeCurve() {
    const llvm::ArrayRef<TradeoffPoint> points = plan_.tradeoff;
    if (points.empty())
      return;
    double latest = std::max(plan_.makespan, 1e-9);
    double dearest = std::max(plan_.cost, 1e-9);
    for (const TradeoffPoint& point : points) {
      latest = std::max(latest, point.makespan);
      dearest = std::max(dearest, point.cost);
    }
    auto xOf = [&](double time) { return 100 + (600 * time / latest); };
    auto yOf = [&](double cost) { return 215 - (200 * cost / dearest); };
    page_.startSection("Cost against deadline", "this plan is the red point");
    out_ << R"(<svg id="curve" role="img" aria-label="Cost against deadline" viewBox="0 0 760 245">)" << '\n';
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
      print(
          out_,
          R"(<line x1="100" x2="700" y1="{0:.0f}" y2="{0:.0f}"/><text x="92" y="{0:.0f}" dy="4" class="faint end">{1}</text>)"
          R"(<text x="{2:.0f}" y="236" class="faint">{3}</text>)"
          "\n",
          yOf(share * dearest), htmlText(money(share * dearest)), xOf(share * latest),
          formatDuration(share * latest));
    // Between two plans, the earlier one is the best that is known.
    out_ << "<polyline points=\"";
    for (const auto [index, point] : llvm::enumerate(points))
      print(out_, "{0:.1f},{1:.1f} {0:.1f},{2:.1f} ", xOf(point.makespan),
            yOf(points[index - (index > 0 ? 1 : 0)].cost), yOf(point.cost));
    out_ << "\"/>\n";
    auto mark = [&](llvm::StringRef style, double time, double cost) {
      print(out_,
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" class="{}"><title>{} in {}</title></circle>)"
            "\n",
            xOf(time), yOf(cost), style, htmlText(money(cost)), formatDuration(time));
    };
    for (const TradeoffPoint& point : points)
      mark("point", point.makespan, point.cost);
    mark("chosen", plan_.makespan, plan_.cost);
    out_ << "</svg>\n";
  }

  void writeCriticalPath() {
    std::vector<std::vector<std::string>> rows{{"Task", "Node", "Start", "Finish"}};
    for (const TaskId task : path_)
      rows.push_back({workflow_.tasks[task].name.str(), planned_.nodeOf(task).name.str(),
                      formatDuration(plan_.tasks[task].start), formatDuration(plan_.tasks[task].finish)});
    page_.startSection("Critical path");
    page_.addTable("llrr", rows);
  }

  const PlannedWorkflow& planned_;
  const Workflow& workflow_;
  const WorkflowPlan& plan_;
  llvm::StringRef currency_;
  llvm::raw_ostream& out_;
  std::vector<NodeUse> uses_;
  std::vector<TaskId> path_;
  HtmlPage page_;
};

} // namespace

void emitHtml(const PlannedWorkflow& planned, llvm::StringRef currency, llvm::raw_ostream& out) {
  WorkflowPage(planned, currency, out).write();
}

} // namespace rsl
