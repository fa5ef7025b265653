// Nodes, links, resources and requests take any attribute, so a misspelt one is no error.
#include "frontend/names/vocabulary.h"
#include "tools/lint/checks.h"

namespace rsl {

void checkNearMisses(Analysis& analysis) {
  const References& references = analysis.references;
  for (const Site site : analysis.sites) {
    Entity& owner = site.frame->owner->real();
    const Party party = partyOf(owner);
    const bool isLaunched = owner.is(StatementKind::Component);
    if (site.statement->kind != StatementKind::Assignment || (party == Party::None && !isLaunched))
      continue;
    const NameSyntax name = site.statement->name;
    if (references.isRead(name.symbol) || analysis.program.units().unitOf(party, name.symbol))
      continue;

    llvm::SmallVector<llvm::StringRef, 32> known{"htcondor", "slurm", "kubernetes", "Requirements"};
    if (isLaunched)
      known = {"image", "run", "port", "env", "kubernetes", "cpus", "memory", "gpus"};
    llvm::copy_if(builtInNames(owner), std::back_inserter(known),
                  [&](llvm::StringRef each) { return isBuiltInMember(owner, Symbol(each)); });
    for (const auto& [whose, attribute] : references.attributesRead())
      if (whose == party)
        known.push_back(attribute);

    NearMiss nearMiss(name.symbol.text());
    // `Country` is another word than `count`, and no slip.
    for (const llvm::StringRef candidate : known)
      if (name.symbol.text().size() < candidate.size() + 2 ||
          !name.symbol.text().starts_with_insensitive(candidate))
        nearMiss.offer(candidate);
    // It is not meant for one that is set as well.
    const bool isKnown = llvm::any_of(
        known, [&](llvm::StringRef each) { return each.equals_insensitive(name.symbol.text()); });
    if (!isKnown && !nearMiss.best().empty() &&
        !Scopes::resolveMember(owner, Symbol(nearMiss.best())).statement)
      analysis.findings.report(Code::NearMiss, name.range, "nothing reads '{}'", name.symbol)
          .suggest(nearMiss);
  }
}

} // namespace rsl
