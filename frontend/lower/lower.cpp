#include "frontend/lower/lower.h"

#include "frontend/expand/params.h"
#include "frontend/lower/lower_deployment.h"
#include "frontend/lower/lower_pool.h"
#include "frontend/lower/lower_request.h"
#include "frontend/lower/lower_workflow.h"

#include <llvm/Support/xxhash.h>

namespace rsl {
namespace {

/// A constant's mistakes are reported even if nothing reads it.
void evaluateConstants(Expander& expander) {
  Frame& top = *expander.program().parts.front();
  for (const Statement& statement : top.statements())
    if (statement.kind == StatementKind::Param || statement.kind == StatementKind::Let)
      expander.valueAt({&top, &statement});
}

std::string hashInputs(Expander& expander) {
  // The prelude is the program's first source. Like the rest of the library, it is no input.
  const SourceSet& sources = expander.compilation().sources;
  std::string digest = expander.files().observations();
  const SourceId prelude = expander.program().parts.front()->statements().front().range.source;
  for (const SourceId source : sources.ids())
    if (source > prelude && !sources.name(source).starts_with("<std."))
      digest += fmt::format("{:x}\n", llvm::xxh3_64bits(sources.text(source)));
  std::map<std::string, std::string> params;
  for (const auto& [name, text] : expander.options().params)
    params[name] = text;
  for (const auto& [name, text] : params)
    digest += fmt::format("{}={}\n", name, text);
  return fmt::format("{:016x}", llvm::xxh3_64bits(digest));
}

/// An expression may ask about the network before its turn has come.
class LazyPool {
public:
  explicit LazyPool(Expander& expander) : expander_(expander) {
    expander.setNetworkSource([this]() -> const Network& { return network(); });
  }

  const Pool& get() { return network().pool(); }
  Pool take() {
    network();
    expander_.setNetworkSource(nullptr);
    return std::move(*pool_);
  }

private:
  const Network& network() {
    if (!network_) {
      Pool lowered = lowerPool(expander_);
      network_.reset();
      network_.emplace(pool_.emplace(std::move(lowered)));
    }
    return *network_;
  }

  Expander& expander_;
  std::optional<Pool> pool_;
  std::optional<Network> network_;
};

class TargetLowering {
public:
  TargetLowering(Expander& expander, LoadedProgram& loaded, const Pool& pool, Program& program)
      : expander_(expander), loaded_(loaded), pool_(pool), program_(program) {}

  void lowerAll() {
    using enum StatementKind;
    expander_.forEach(expander_.program(), {Workflow, Request, Deployment, Import}, [&](Site site) {
      if (site.statement->kind == Import)
        return addImported(*site.statement);
      Entity* entity = expander_.entityAt(site);
      if (!entity)
        return;
      const SourceRange origin = site.statement->name.range;
      if (entity->is(Workflow)) {
        add({TargetKind::Workflow, entity->name, origin});
        program_.workflows.push_back(lowerWorkflow(expander_, *entity, pool_));
      } else {
        add({entity->is(Request) ? TargetKind::Request : TargetKind::Deployment, entity->name, origin});
      }
    });
  }

private:
  void addImported(const Statement& import) {
    const auto file = loaded_.imports.find(import.range);
    if (file == loaded_.imports.end() || expander_.options().isSample)
      return;
    for (const Request& request : file->second.requests)
      add({TargetKind::Request, request.name, request.origin});
    for (Workflow& workflow : file->second.workflows) {
      if (import.name)
        workflow.name = import.name.symbol.text();
      add({TargetKind::Workflow, workflow.name, workflow.origin});
      addDeclaredFiles(expander_, workflow, pool_);
      program_.workflows.push_back(std::move(workflow));
    }
  }

  void add(const Target& target) {
    if (const auto [first, isNew] = origins_.try_emplace(target.name, target.origin); !isNew)
      reportNameTakenTwice(expander_.compilation().diagnostics, target.name, first->second, target.origin);
    program_.targets.push_back(target);
  }

  Expander& expander_;
  LoadedProgram& loaded_;
  const Pool& pool_;
  Program& program_;
  llvm::DenseMap<llvm::StringRef, SourceRange> origins_;
};

} // namespace

Pool lowerPoolAlone(Expander& expander) { return LazyPool(expander).take(); }

Program lowerProgram(Expander& expander, LoadedProgram& loaded) {
  checkParamNames(*loaded.root, expander.options(), expander.compilation().diagnostics);

  LazyPool pool(expander);
  evaluateConstants(expander);

  Program program;
  TargetLowering(expander, loaded, pool.get(), program).lowerAll();
  const std::unique_ptr<Components> components = Components::lower(expander, pool.get());
  program.deployments = components->lowerDeployments();
  lowerRequests(expander, loaded, pool.get(), *components, program);
  program.running = loaded.running;
  expander.unrollIdle();
  program.pool = pool.take();
  program.currency = loaded.currency;
  program.inputsHash = hashInputs(expander);
  return program;
}

} // namespace rsl
