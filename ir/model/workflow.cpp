#include "ir/model/workflow.h"

namespace rsl {

void addRequests(AdBuilder& ad, const Demand& demand) {
  constexpr double DefaultMemory = 128 * MiB;
  constexpr double DefaultDisk = 1024 * KiB;
  // Not rounded: a declared node's sizes need not be whole either, and a real slot compares the same.
  auto set = [&](llvm::StringRef name, double amount) { ad.set(Symbol(name), Value::number(amount)); };
  set("RequestCpus", demand.cpus);
  set("RequestMemory", (demand.memory > 0 ? demand.memory : DefaultMemory) / MiB);
  set("RequestDisk", (demand.disk > 0 ? demand.disk : DefaultDisk) / KiB);
  set("RequestGpus", demand.gpus);
}

} // namespace rsl
