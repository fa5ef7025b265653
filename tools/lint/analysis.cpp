#include "tools/lint/analysis.h"

namespace rsl {

Analysis::Analysis(llvm::ArrayRef<llvm::StringRef> paths, llvm::vfs::FileSystem& files,
                   Compilation& compilation)
    : compilation(compilation), program(paths, files, compilation), inference(program),
      references(program, inference) {
  for (Frame* frame : program.frames())
    for (const Statement& statement : frame->statements())
      if (!isInLibrary(statement.range))
        sites.push_back({frame, &statement});
}

std::optional<Inference::Constant> Analysis::constantOf(const ExprSyntax& syntax, Vantage from) {
  const std::optional<Inference::Constant> constant = inference.constantOf(syntax, from);
  return constant && constant->readsParam && paramsAreOverridden ? std::nullopt : constant;
}

bool Analysis::mayBeReached(Site site) {
  for (Frame* frame = site.frame; frame->outer(); frame = frame->caller ? frame->caller : frame->outer()) {
    const Statement& header = *frame->index->header;
    const auto test = header.kind == StatementKind::If ? constantOf(header.value, {{frame->outer(), &header}})
                                                       : std::nullopt;
    if (test && (truthOf(test->value) == Truth::True) != (frame->index->block == header.body))
      return false;
  }
  return true;
}

std::vector<Site> Analysis::assignmentsOf(SourceRange origin, llvm::StringRef attribute) {
  std::vector<Site> found;
  for (const Site site : sites) {
    const Site owner = site.frame->owner->real().site;
    if (site.statement->kind == StatementKind::Assignment && owner && owner.statement->name.range == origin &&
        site.statement->name.symbol.text().equals_insensitive(attribute) && mayBeReached(site))
      found.push_back(site);
  }
  return found;
}

} // namespace rsl
