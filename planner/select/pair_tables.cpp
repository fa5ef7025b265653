#include "planner/select/pair_tables.h"

#include <set>

namespace rsl::selection {
namespace {

std::vector<const Measure*> readingJust(llvm::ArrayRef<const Measure*> measures, Var a, Var b) {
  std::vector<const Measure*> found;
  llvm::copy_if(measures, std::back_inserter(found),
                [&](const Measure* each) { return llvm::equal(each->scope, std::array{a, b}); });
  return found;
}

} // namespace

PairTables::PairTables(const Model& model, const Partial& space, const SearchOptions& options)
    : tablesOf_(model.choiceCount()), positions_(model.choiceCount()) {
  constexpr size_t MostCells = 12'000'000;
  auto isOpenSingle = [&](Var var) { return space.isOpenSingle(var, model); };
  std::set<std::pair<Var, Var>> pairs;
  for (const Measure* gain : model.gains)
    if (gain->scope.size() == 2 && llvm::all_of(gain->scope, isOpenSingle))
      pairs.emplace(gain->scope[0], gain->scope[1]);

  size_t cells = 0;
  for (const auto& [row, column] : pairs) {
    Table table{row, column, space.choices[column].open->size(), {}};
    const size_t size = space.choices[row].open->size() * table.width;
    if (cells + size > MostCells || !fill(table, model, space, options))
      continue;
    cells += size;
    for (const Var var : {row, column}) {
      tablesOf_[var].push_back(tables_.size());
      positions_[var].resize(model.candidates(var).size());
      for (const auto [position, lot] : llvm::enumerate(*space.choices[var].open))
        positions_[var][lot.candidate] = position;
    }
    tables_.push_back(std::move(table));
  }
}

/// Returns false if a pair has no bound.
bool PairTables::fill(Table& table, const Model& model, const Partial& space, const SearchOptions& options) {
  const std::vector<const Measure*> gains = readingJust(model.gains, table.row, table.column);
  const std::vector<const Measure*> conditions = readingJust(model.conditions, table.row, table.column);
  Budget uncounted(options);
  Estimator estimator(model, uncounted);
  estimator.load(space);
  table.cells.reserve(space.choices[table.row].open->size() * table.width);
  for (const Lot first : *space.choices[table.row].open) {
    if (options.mustStop())
      return false;
    estimator.fix(table.row, first.candidate);
    for (const Lot second : *space.choices[table.column].open) {
      estimator.suppose(table.column, second.candidate);
      if (table.cells.emplace_back(estimator.mayAllHold(conditions) ? estimator.mostOf(gains) : -Unlimited) ==
          Unlimited)
        return false;
    }
  }
  covered_.insert(gains.begin(), gains.end());
  return true;
}

size_t PairTables::degreeOf(Var choice, const Partial& partial) const {
  if (tables_.empty())
    return 0;
  return llvm::count_if(tablesOf_[choice], [&](size_t table) {
    return !partial.choices[tables_[table].opposite(choice)].isDone();
  });
}

/// Adds to each total of the other choice the best that `from` can make of the table and a share of its
/// `values`.
void PairTables::pass(const Table& table, Var from, llvm::ArrayRef<double> values, double share,
                      llvm::ArrayRef<std::vector<Prospect>> prospects,
                      llvm::MutableArrayRef<double> totals) const {
  std::vector<uint32_t> columns;
  for (const Prospect& prospect : prospects[table.column])
    columns.push_back(positions_[table.column][prospect.lot.candidate]);
  std::vector<double> best(totals.size(), -Unlimited);
  for (const auto [row, prospect] : llvm::enumerate(prospects[table.row])) {
    const double* cells = &table.cells[positions_[table.row][prospect.lot.candidate] * table.width];
    if (from == table.row) {
      const double value = share * values[row];
      for (size_t at = 0; at < columns.size(); ++at)
        best[at] = std::max(best[at], value + cells[columns[at]]);
    } else {
      double most = -Unlimited;
      for (size_t at = 0; at < columns.size(); ++at)
        most = std::max(most, (share * values[at]) + cells[columns[at]]);
      best[row] = most;
    }
  }
  for (const auto [total, more] : llvm::zip(totals, best))
    total += more;
}

std::vector<double> PairTables::mostFor(Var root, const Model& model, const Partial& partial,
                                        llvm::ArrayRef<std::vector<Prospect>> prospects,
                                        Budget& budget) const {
  // Breadth first from the root, and then from each choice that this does not reach.
  std::vector<Var> order;
  std::vector<uint32_t> turn(model.choiceCount(), None);
  std::vector<std::vector<double>> totals(model.choiceCount());
  auto enter = [&](Var var) {
    if (turn[var] != None || !partial.isOpenSingle(var, model))
      return;
    turn[var] = order.size();
    order.push_back(var);
    for (const Prospect& prospect : prospects[var])
      totals[var].push_back(prospect.own);
  };
  enter(root);
  for (size_t next = 0, fresh = 0; next < order.size(); ++next) {
    for (const size_t table : tablesOf_[order[next]])
      enter(tables_[table].opposite(order[next]));
    while (next + 1 == order.size() && fresh < model.choiceCount())
      enter(fresh++);
  }

  double apart = 0;
  for (const Var var : llvm::reverse(llvm::ArrayRef(order).drop_front())) {
    llvm::SmallVector<const Table*> parents;
    for (const size_t table : tablesOf_[var])
      if (turn[tables_[table].opposite(var)] < turn[var])
        parents.push_back(&tables_[table]);
    if (parents.empty())
      apart += std::ranges::max(totals[var]);
    for (const Table* table : parents) {
      pass(*table, var, totals[var], 1.0 / static_cast<double>(parents.size()), prospects,
           totals[table->opposite(var)]);
      budget.spend(prospects[table->row].size() * prospects[table->column].size() / 12);
    }
  }
  for (double& total : totals[root])
    total += apart;
  return std::move(totals[root]);
}

} // namespace rsl::selection
