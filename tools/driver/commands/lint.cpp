#include "frontend/syntax/parse.h"
#include "ir/support/diagnostic_printer.h"
#include "tools/driver/commands/commands.h"

namespace rsl {
namespace {

ExitStatus runLint(Session& session) {
  Compilation& compilation = session.compilation();
  for (const llvm::StringRef path : session.commandLine().operands())
    parseRslFile(session.readText(path), {compilation.sources, compilation.environment.exprs,
                                          compilation.arena, compilation.diagnostics});
  const bool isJson = session.commandLine().value("--format") == "json";
  (isJson ? printDiagnosticsAsJson : printDiagnostics)(session.out(), session.diagnostics().take(),
                                                       compilation.sources);
  return session.diagnostics().hasErrors() ? ExitStatus::Failed : ExitStatus::Done;
}

} // namespace

Command lintCommand() {
  return {"lint",
          "FILE...",
          "Check a program, and print only the diagnostics",
          {{"--format", "text|json", "How to print them"}},
          runLint};
}

} // namespace rsl
