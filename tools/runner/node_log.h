// The event log of a DAG's jobs, NAME.dag.nodes.log.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>

namespace rsl {

/// Times are seconds since 1970, if the log was written in this time zone.
struct NodeLog {
  enum class Stage : uint8_t { Queued, Running, Succeeded, Failed };
  struct Node {
    Stage stage = Stage::Queued;
    /// When and in which slot its last job began to run.
    double started = 0;
    std::string slot;
  };

  llvm::StringMap<Node> nodes;
  double firstEvent = 0;
  double lastEvent = 0;
};

/// Nothing if the text has no event. One that is still being written is left out.
std::optional<NodeLog> readNodeLog(llvm::StringRef text);

} // namespace rsl
