#include "frontend/readers/slurm_cluster.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace rsl {
namespace {

constexpr size_t MostHosts = 1'000'000;

/// Takes the text up to the next comma outside brackets.
llvm::StringRef takeListItem(llvm::StringRef& list) {
  int depth = 0;
  size_t end = 0;
  for (; end < list.size() && (list[end] != ',' || depth > 0); ++end)
    depth += static_cast<int>(list[end] == '[' || list[end] == '(') -
             static_cast<int>(list[end] == ']' || list[end] == ')');
  return std::exchange(list, list.substr(end + 1)).take_front(end);
}

bool expandHostPattern(const std::string& done, llvm::StringRef pattern, std::vector<std::string>& names) {
  constexpr size_t LongestName = 255;
  const auto [prefix, rest] = pattern.split('[');
  if (done.size() + prefix.size() > LongestName)
    return false;
  if (!pattern.contains('[')) {
    names.push_back(done + pattern.str());
    return names.size() <= MostHosts && !pattern.contains(']');
  }
  const auto [ranges, suffix] = rest.split(']');
  for (const llvm::StringRef range : llvm::split(ranges, ',')) {
    const auto [low, high] = range.split('-');
    uint32_t first = 0;
    uint32_t last = 0;
    if (!rest.contains(']') || low.getAsInteger(10, first) ||
        (range.contains('-') ? high : low).getAsInteger(10, last) || last < first)
      return false;
    for (uint64_t number = first; number <= last; ++number)
      if (!expandHostPattern(fmt::format("{}{}{:0{}}", done, prefix, number, low.size()), suffix, names))
        return false;
  }
  return true;
}

bool isInService(const SlurmMachine& machine) {
  const std::string state = llvm::StringRef(machine.state).upper();
  // A machine that is powered down comes up for a job.
  return llvm::none_of(llvm::split(state, '+'), [](llvm::StringRef flag) {
    return flag.ends_with('*') || flag.starts_with("DRAIN") || flag.starts_with("FAIL") ||
           flag.starts_with("INVAL") || flag.starts_with("MAINT") || flag.contains("_RESPOND") ||
           llvm::is_contained({"DOWN", "FUTURE", "ERROR"}, flag.rtrim("~#!%$@^-"));
  });
}

class SlurmNodeMaker {
public:
  SlurmNodeMaker(llvm::ArrayRef<const SlurmCluster*> listings, Compilation& compilation)
      : listings_(listings), compilation_(compilation),
        evaluator_(compilation.environment, compilation.arena), builder_(compilation.arena) {
    for (const SlurmCluster* listing : listings) {
      for (const SlurmMachine& machine : listing->machines)
        described_.insert(machine.name);
      for (const SlurmPartition& partition : listing->partitions)
        for (const SlurmMachine& member : partition.members)
          partitionsOf_[member.name].emplace_back(listing, &partition);
    }
  }

  std::vector<std::vector<Node>> run() {
    std::vector<std::vector<Node>> nodes;
    for (const SlurmCluster* listing : listings_) {
      std::vector<Assigned> assigned;
      for (const SlurmMachine& machine : listing->machines)
        if (isInService(machine))
          assign(machine, *listing, assigned);
      for (const SlurmPartition& partition : listing->partitions)
        for (const SlurmMachine& member : partition.members)
          if (bestPartitionOf(member, *listing) == &partition && described_.insert(member.name).second)
            assign(member, *listing, assigned);
      nodes.push_back(nodesFor(assigned, *listing));
    }
    return nodes;
  }

private:
  struct Assigned {
    const SlurmMachine* machine;
    /// Null if no file describes it.
    const SlurmPartition* partition;
  };

  /// A machine is one node, or its cores would count twice. So its jobs go to the partition that takes most.
  const SlurmPartition* bestPartitionOf(const SlurmMachine& machine, const SlurmCluster& own) const {
    const auto known = partitionsOf_.lookup(machine.name);
    const bool ownKnows = llvm::is_contained(llvm::make_first_range(known), &own);
    auto merit = [](const SlurmPartition& each) {
      return std::tuple(each.isOpen, !each.isRestricted, each.maxTime, each.maxCpus, each.maxMemory,
                        each.isDefault);
    };
    const SlurmPartition* best = nullptr;
    for (const auto& [listing, partition] : known)
      if ((listing == &own || !ownKnows) && (!best || merit(*partition) > merit(*best)))
        best = partition;
    return best;
  }

  void assign(const SlurmMachine& machine, const SlurmCluster& own, std::vector<Assigned>& assigned) const {
    const SlurmPartition* best = bestPartitionOf(machine, own);
    if (best && best->isOpen)
      assigned.push_back({&machine, best});
    // With no word on any partition, the first that the machine names will do.
    else if (partitionsOf_.empty() && !machine.partitions.empty())
      assigned.push_back({&machine, nullptr});
  }

  std::vector<Node> nodesFor(llvm::ArrayRef<Assigned> assigned, const SlurmCluster& listing) {
    llvm::StringMap<std::vector<std::string>> commonFeatures;
    for (const SlurmMachine& machine : listing.machines) {
      const std::vector<std::string> features = slurmItems(machine.features);
      for (const std::string& partition : machine.partitions)
        std::erase_if(commonFeatures.try_emplace(partition, features).first->second,
                      [&](const std::string& each) { return !llvm::is_contained(features, each); });
    }
    std::vector<Node> nodes;
    for (const auto& [machine, partition] : assigned) {
      const SlurmPartition unknown{partition ? "" : machine->partitions.front()};
      const SlurmPartition& limits = partition ? *partition : unknown;
      const Ad& ad = adFor(*machine, limits);
      Node& node = nodes.emplace_back(nodeFromAd(compilation_.arena.save(machine->name), ad, evaluator_));
      node.origin = machine->origin;
      addSetting(node, "partition", limits.name);
      // Or Slurm would end a task early that the plan lets run for longer.
      if (limits.defaultTime < limits.maxTime)
        addSetting(node, "time",
                   limits.maxTime < Unlimited ? shortestText(std::floor(limits.maxTime / 60)) : "UNLIMITED");
      std::vector<std::string> special = slurmItems(machine->features);
      std::erase_if(special, [&](const std::string& each) {
        return llvm::is_contained(commonFeatures[limits.name], each);
      });
      if (!special.empty())
        addSetting(node, "constraint", llvm::join(special, "&"));
    }
    return nodes;
  }

  void addSetting(Node& node, llvm::StringRef name, llvm::StringRef value) const {
    node.settings.push_back({Engine::Slurm, Symbol(name),
                             compilation_.environment.exprs.literal(Value::string(value)), node.origin});
  }

  Value text(llvm::StringRef value) const { return Value::string(compilation_.arena.save(value)); }

  Value texts(llvm::ArrayRef<std::string> items) const {
    ExprPool& exprs = compilation_.environment.exprs;
    llvm::SmallVector<const Expr*> literals;
    for (const std::string& item : items)
      literals.push_back(exprs.literal(Value::string(item)));
    return Value::code(exprs.make(Op::List, literals));
  }

  void setFigure(llvm::StringRef name, double amount) {
    if (amount < Unlimited)
      builder_.set(Symbol(name), Value::number(amount));
  }

  const Ad& adFor(const SlurmMachine& machine, const SlurmPartition& limits) {
    builder_.set(Symbol("Name"), text(machine.name));
    builder_.set(Symbol("Machine"), text(machine.name));
    builder_.set(Symbol("Partition"), text(limits.name));
    builder_.set(Symbol("Features"), texts(slurmItems(machine.features)));
    builder_.set(Symbol("OpSys"), text("LINUX"));
    if (!machine.architecture.empty())
      builder_.set(Symbol("Arch"), text(llvm::StringRef(machine.architecture).upper()));
    setFigure("Cpus", std::min(machine.cpus, limits.maxCpus));
    setFigure("Memory", std::min(machine.memory, limits.maxMemory));
    setFigure("Disk", machine.disk > 0 ? machine.disk * MiB / KiB : Unlimited);
    setFigure("max_runtime", limits.maxTime);
    addGpus(machine.gres);
    addNodeDefaults(builder_);
    return *builder_.finish();
  }

  /// Each item is "gpu[:type][:count]", and may end with its sockets in brackets.
  void addGpus(llvm::StringRef gres) {
    double total = 0;
    for (const std::string& item : slurmItems(gres)) {
      const auto parts = llvm::to_vector(llvm::split(llvm::StringRef(item).split('(').first, ':'));
      if (parts.front() != "gpu")
        continue;
      uint32_t count = 0;
      const bool isCounted = !parts.back().getAsInteger(10, count);
      total += isCounted ? count : 1;
      if (parts.size() > (isCounted ? 2U : 1U))
        builder_.setIfAbsent(Symbol("GPUs_DeviceName"), text(parts[1]));
    }
    setFigure("Gpus", total);
  }

  llvm::ArrayRef<const SlurmCluster*> listings_;
  Compilation& compilation_;
  Evaluator evaluator_;
  AdBuilder builder_;
  llvm::StringSet<> described_;
  /// By the name of a machine.
  llvm::StringMap<llvm::SmallVector<std::pair<const SlurmCluster*, const SlurmPartition*>, 2>> partitionsOf_;
};

} // namespace

std::vector<std::vector<Node>> nodesOfSlurm(llvm::ArrayRef<const SlurmCluster*> listings,
                                            Compilation& compilation) {
  return SlurmNodeMaker(listings, compilation).run();
}

std::vector<std::string> slurmItems(llvm::StringRef list) {
  std::vector<std::string> items;
  while (!list.empty())
    if (const llvm::StringRef item = takeListItem(list); !llvm::is_contained({"", "(null)", "N/A"}, item))
      items.push_back(item.str());
  return items;
}

std::optional<std::vector<std::string>> expandHostList(llvm::StringRef list) {
  std::vector<std::string> names;
  for (const std::string& pattern : slurmItems(list))
    if (!expandHostPattern("", pattern, names))
      return std::nullopt;
  return names;
}

} // namespace rsl
