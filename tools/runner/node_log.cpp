#include "tools/runner/node_log.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <ctime>

namespace rsl {
namespace {

/// HTCondor's numbers.
enum class JobEvent : uint8_t {
  Submitted = 0,
  Executing = 1,
  Evicted = 4,
  Terminated = 5,
  ShadowFailed = 7,
  Aborted = 9,
  Held = 12,
  PostScriptEnded = 16,
  Skipped = 34,
};

/// "2026-12-25 09:01:56", or as old versions wrote it, "12/25 09:01:56".
std::optional<double> readEventTime(llvm::StringRef text) {
  const std::string terminated = text.take_front(20).str();
  for (const char* format : {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%m/%d %H:%M:%S"}) {
    std::tm parts{};
    parts.tm_year = 100;
    parts.tm_isdst = -1;
    if (strptime(terminated.c_str(), format, &parts))
      return static_cast<double>(std::mktime(&parts));
  }
  return std::nullopt;
}

llvm::StringRef fieldOf(llvm::StringRef event, llvm::StringRef label) {
  return event.split(label).second.split('\n').first.trim();
}

void applyEvent(JobEvent kind, llvm::StringRef event, double time, NodeLog::Node& node) {
  using enum NodeLog::Stage;
  switch (kind) {
  case JobEvent::Executing: node = {Running, time, fieldOf(event, "SlotName:").str()}; break;
  case JobEvent::Submitted:
  case JobEvent::Evicted:
  case JobEvent::ShadowFailed:
  case JobEvent::Held: node.stage = Queued; break;
  case JobEvent::Terminated:
  case JobEvent::PostScriptEnded: node.stage = event.contains("(return value 0)") ? Succeeded : Failed; break;
  case JobEvent::Aborted: node.stage = Failed; break;
  case JobEvent::Skipped: node.stage = Succeeded; break;
  }
}

} // namespace

std::optional<NodeLog> readNodeLog(llvm::StringRef text) {
  std::optional<NodeLog> log;
  llvm::StringMap<llvm::StringRef> nodeOfCluster;
  for (size_t end = 0; (end = text.find("\n...")) != llvm::StringRef::npos; text = text.drop_front(end + 4)) {
    // 005 (004.000.000) 2026-12-25 09:01:57 Job terminated.
    const llvm::StringRef event = text.take_front(end).ltrim();
    const auto [number, rest] = event.split(" (");
    const std::optional<double> time = readEventTime(rest.split(") ").second);
    uint16_t kind = 0;
    if (number.getAsInteger(10, kind) || !time)
      continue;
    if (!log)
      log.emplace().firstEvent = *time;
    log->lastEvent = std::max(log->lastEvent, *time);

    llvm::StringRef& name = nodeOfCluster[rest.split(')').first];
    if (const llvm::StringRef named = fieldOf(event, "DAG Node:"); !named.empty())
      name = named;
    if (!name.empty() && kind <= std::numeric_limits<uint8_t>::max())
      applyEvent(static_cast<JobEvent>(kind), event, *time, log->nodes[name]);
  }
  return log;
}

} // namespace rsl
