// Advance reservations: what plans have booked, by name, so that other programs on the same pool can avoid
// it.
#pragma once

#include "ir/plan/workflow_plan.h"

#include <map>

namespace rsl {

/// The version of the ledger's format that is written. Every earlier one must stay readable.
constexpr uint32_t LedgerVersion = 1;

/// One machine of a node, or one unit of a resource.
struct MachineBooking {
  std::string name;
  uint32_t machine = 0;
  /// Half open, from the reservation's start. With none, it is held until it is released.
  std::vector<std::pair<double, double>> intervals = {};
  /// Whether other components may still be placed on it.
  bool isShared = false;
  /// What those placed there have taken from its figures, and to what they have set its other attributes.
  std::map<std::string, double> taken = {};
  std::map<std::string, std::string> set = {};
};

struct LinkBooking {
  /// "a -- b", or for the second link between them "a -- b (2)".
  std::string name;
  double bandwidth = 0;
};

struct Reservation {
  uint32_t id = 0;
  std::string target;
  /// When it was made, in seconds since 1970. This is the time 0 of its plan.
  double start = 0;
  std::vector<MachineBooking> machines = {};
  std::vector<LinkBooking> links = {};

  /// Unlimited if it lasts until it is released.
  double end() const;
};

struct Ledger {
  /// No number is given twice, so that releasing one twice frees nothing else.
  uint32_t nextId = 1;
  std::vector<Reservation> reservations;
};

void writeLedger(llvm::raw_ostream& out, const Ledger& ledger);
/// Ends the read if `root` is not a ledger of a version that this program knows.
Ledger readLedger(const JsonValue& root);

/// The machines that a workflow's plan uses, and when.
std::vector<MachineBooking> bookingsOf(const WorkflowPlan& plan, const Pool& pool);
/// Makes the booked machines busy, for a workflow that starts at `start`.
void markBookedBusy(const Ledger& ledger, double start, Pool& pool);

} // namespace rsl
