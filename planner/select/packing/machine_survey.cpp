#include "planner/select/packing/machine_survey.h"

#include "ir/expr/printer.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/bit.h>

namespace rsl::selection::packing {

MachineSurvey::MachineSurvey(const RequestProblem& problem, const Expr& subject)
    : problem_(problem), subject_(subject), evaluator_(problem) {
  for (const Choice& place : problem.request.choices)
    if (place.previous && place.previous->offer)
      ownRows_[*place.previous] = Absent;
  for (const OfferUnit machine : llvm::make_first_range(problem.holdings.machines))
    ownRows_[machine] = Absent;

  for (const OfferId offer : idsBelow<OfferId>(problem.offers.pool().nodes().size())) {
    const uint32_t count = problem.offers.portsOf(offer) ? 0 : problem.offers.unitsOf(offer);
    uint32_t rest = count;
    for (auto& [machine, row] :
         llvm::make_range(ownRows_.lower_bound({offer, 0}), ownRows_.lower_bound({offer, count}))) {
      --rest;
      if (const Holdings::Machine* held = problem.holdings.find(machine); held && held->isPicked)
        continue;
      row = rows_.size();
      rows_.push_back({offer, 1, machine.machine});
    }
    if (rest > 0)
      rows_.push_back({offer, rest});
  }
  classes_.resize(rows_.size());
  refine([&](size_t row) { return rows_[row].machine ? row + 1 : 0; });
}

uint32_t MachineSurvey::rowOf(OfferUnit machine) const {
  const auto found = ownRows_.find(machine);
  return found == ownRows_.end() ? Absent : found->second;
}

void MachineSurvey::refine(llvm::function_ref<uint64_t(size_t)> keyOf) {
  llvm::DenseMap<std::pair<uint32_t, uint64_t>, uint32_t> parts;
  for (const auto [row, own] : llvm::enumerate(classes_))
    own = parts.try_emplace({own, keyOf(row)}, parts.size()).first->second;
}

void MachineSurvey::tellApartBy(llvm::ArrayRef<double> column) {
  refine([&](size_t row) { return llvm::bit_cast<uint64_t>(column[row] + 0.0); });
}

void MachineSurvey::bind(const Row& row) { evaluator_.bind(subject_, row.offer); }

ChangedAttributes MachineSurvey::changedOn(const Row& row) const {
  const Holdings::Machine* held = row.machine ? problem_.holdings.find({row.offer, *row.machine}) : nullptr;
  return held ? held->changed : ChangedAttributes();
}

llvm::BitVector MachineSurvey::mask(llvm::function_ref<bool(const Row&)> test) {
  llvm::BitVector passed(rows_.size());
  for (const auto [index, row] : llvm::enumerate(rows_))
    passed[index] = test(row);
  if (passed.any() && !passed.all())
    refine([&](size_t row) { return passed.test(row) ? 1 : 0; });
  return passed;
}

llvm::BitVector MachineSurvey::among(llvm::ArrayRef<OfferId> domain) {
  return mask([&](const Row& row) { return std::ranges::binary_search(domain, row.offer); });
}

llvm::BitVector MachineSurvey::accepting(const Choice& place) {
  return mask([&](const Row& row) { return evaluator_.policyOf(row.offer, place).holds(); });
}

llvm::BitVector MachineSurvey::passing(const Expr& test) {
  Choice probe;
  probe.conditions.push_back({&test, {}});
  return mask([&](const Row& row) {
    bind(row);
    ChangedAttributes machine = changedOn(row);
    return !evaluator_.place(probe, {}, machine);
  });
}

std::vector<double> MachineSurvey::numbers(const Expr& expr) {
  std::vector<double> column;
  column.reserve(rows_.size());
  for (const Row& row : rows_) {
    bind(row);
    column.push_back(evaluator_.evaluateStrictly(expr).number().value_or(NAN));
  }
  return column;
}

std::vector<double> MachineSurvey::capacities(Symbol attribute) {
  std::vector<double> column = numbers(*problem_.environment.exprs.make(Op::Select, &subject_, attribute));
  for (const auto [row, capacity] : llvm::zip(rows_, column))
    for (const auto& [name, value] : changedOn(row))
      if (name.sameIgnoringCase(attribute))
        capacity = Evaluation{value}.number().value_or(NAN);
  tellApartBy(column);
  return column;
}

std::optional<std::vector<double>> MachineSurvey::labels(const Expr& key, bool isLoose) {
  llvm::StringMap<size_t> codes;
  std::optional<Value::Kind> type;
  std::vector<double> column;
  for (const Row& row : rows_) {
    bind(row);
    const Value value = evaluator_.evaluate(key).value;
    if (value.isError() || value.kind() > Value::Kind::String ||
        (!value.isUndefined() && std::exchange(type, value.kind()).value_or(value.kind()) != value.kind()))
      return std::nullopt;
    const std::string text = isLoose ? llvm::StringRef(toText(value)).lower() : toText(value);
    const auto code = static_cast<double>(codes.try_emplace(text, codes.size()).first->second);
    column.push_back(isLoose && value.isUndefined() ? NAN : code);
  }
  tellApartBy(column);
  return column;
}

void MachineSurvey::tellApartFor(const Expr& expr) {
  auto byNode = [&] { refine([&](size_t row) { return rows_[row].offer.index(); }); };
  anyPart(expr, [&](const Expr& part) {
    if (const OfferId named = offerIn(part); named && seen_.insert(&part).second) {
      mask([&](const Row& row) { return row.offer == named; });
    } else if (part.op == Op::Select) {
      const Expr* attribute = problem_.environment.exprs.make(Op::Select, &subject_, part.name);
      if (seen_.insert(attribute).second && !labels(*attribute, false))
        byNode();
    } else if (part.op == Op::Call && !part.builtin) {
      if (seen_.insert(problem_.environment.exprs.name(part.name)).second)
        refine([&](size_t row) { return problem_.offers.zoneOf(rows_[row].offer).index(); });
    } else if (part.op == Op::Index || part.op == Op::Format ||
               (part.op == Op::Call && part.name.folded().text() == "group_by")) {
      byNode();
    }
    return false;
  });
}

std::vector<BinKind> MachineSurvey::kinds(size_t most, std::vector<uint32_t>& kindOfRow) const {
  kindOfRow = classes_;
  std::vector<BinKind> all;
  for (const auto [row, kind] : llvm::zip(rows_, classes_)) {
    all.resize(std::max<size_t>(all.size(), kind + 1));
    all[kind].count += row.count;
    std::vector<OfferUnit>& machines = all[kind].machines;
    const size_t wanted = std::min<size_t>(most, machines.size() + row.count);
    for (OfferUnit next{row.offer, row.machine.value_or(0)}; machines.size() < wanted; ++next.machine)
      if (row.machine || !ownRows_.contains(next))
        machines.push_back(next);
  }
  return all;
}

} // namespace rsl::selection::packing
