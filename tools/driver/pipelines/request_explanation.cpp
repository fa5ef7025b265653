#include "planner/select/obstacles.h"
#include "tools/driver/pipelines/request_planner.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

using selection::Obstacle;

class ObstructionReport {
public:
  ObstructionReport(const RequestProblem& problem, Session& session)
      : problem_(problem), request_(problem.request), sources_(session.compilation().sources),
        out_(session.out()) {}

  void print(const selection::Obstruction& obstruction) {
    if (obstruction.obstacles.empty())
      return printShortage();
    const size_t count = obstruction.obstacles.size();
    if (count == 1)
      out_ << "This cannot be met:\n";
    else
      rsl::print(out_, "These {} cannot be met together{}:\n", count,
                 obstruction.isSmallest ? ", and any fewer can" : "");
    for (const Obstacle& obstacle : obstruction.obstacles) {
      rsl::print(out_, "  {}:{}: {}{}\n", sources_.name(obstacle.origin.source),
                 sources_.position(obstacle.origin).line, describe(obstacle), ownersOf(obstacle));
      if (obstacle.nearest)
        rsl::print(out_, "      With all the rest, it can reach {}.\n",
                   formatAmount(*obstacle.nearest, request_.conditions[obstacle.index].dimension));
      else if (obstacle.isEnoughToDrop)
        out_ << "      There is a plan without it.\n";
    }
    if (std::ranges::none_of(obstruction.obstacles, &Obstacle::isEnoughToDrop))
      out_ << "Something else is in the way too, so ask again after changing this.\n";
  }

private:
  /// On one line.
  std::string textOf(SourceRange range) const {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(sources_.text(range), words);
    return printable(llvm::join(words, " "));
  }

  std::string textOf(const RequestCondition& condition, const Selection& selection) const {
    // The conditions of an ad have only the place where it starts.
    return condition.origin == selection.origin
               ? printable(requestText(*condition.expr, problem_.environment.exprs))
               : textOf(condition.origin);
  }

  std::string ownersOf(const Obstacle& obstacle) const {
    std::vector<std::string> names;
    for (const OfferId owner : obstacle.owners)
      names.push_back(fmt::format("'{}'", printable(problem_.offers.nameOf(owner))));
    return names.empty() ? "" : ", in " + listed(names);
  }

  std::string describe(const Obstacle& obstacle) const {
    using enum Obstacle::Kind;
    const Selection& selection =
        obstacle.owners.empty() ? request_ : *problem_.offers.portsOf(obstacle.owners.front());
    const Choice* choice = obstacle.choice == selection::None ? nullptr : &selection.choices[obstacle.choice];
    switch (obstacle.kind) {
    case Condition: return textOf(selection.conditions[obstacle.index], selection);
    case PlaceCondition:
      return fmt::format("{}, for '{}'", textOf(choice->conditions[obstacle.index], selection),
                         printable(choice->name));
    case Policies: return fmt::format("the Requirements of what '{}' takes", printable(choice->name));
    case Objective: return textOf(obstacle.origin) + " must have a value";
    case Connection: break;
    }
    const rsl::Connection& connection = selection.connections[obstacle.index];
    const Value bandwidth = connection.bandwidth->literal;
    const std::string path =
        printable(fmt::format("a path from '{}' to '{}'", connection.from.name, connection.to.name));
    return bandwidth.isNumber() && bandwidth.asReal() > 0
               ? fmt::format("{} with {}", path, formatAmount(bandwidth.asReal(), dimensions::Bandwidth))
               : path;
  }

  void printShortage() const {
    out_ << "Even with no conditions, there is not enough to choose from:\n";
    for (const Choice& choice : request_.choices) {
      uint64_t units = 0;
      bool hasPorts = false;
      for (const OfferId offer : choice.domain) {
        units += problem_.offers.unitsOf(offer);
        hasPorts |= problem_.offers.portsOf(offer) != nullptr;
      }
      rsl::print(out_, "  '{}' needs {} of {}{}\n", printable(choice.name), choice.least, units,
                 hasPorts ? ", some of which have picks and conditions of their own to meet" : "");
    }
  }

  const RequestProblem& problem_;
  const Request& request_;
  const SourceSet& sources_;
  llvm::raw_ostream& out_;
};

} // namespace

void explainObstruction(RequestPlanner& planner, const Request& request, const SearchOptions& options,
                        Session& session) {
  const RequestProblem problem = planner.problemOf(request);
  ObstructionReport(problem, session)
      .print(selection::findObstruction(problem, planner.sieve(), planner.optionsFrom(options)));
}

} // namespace rsl
