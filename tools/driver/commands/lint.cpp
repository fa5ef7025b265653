#include "ir/support/diagnostic_printer.h"
#include "tools/driver/commands/commands.h"
#include "tools/driver/pipeline.h"

namespace rsl {
namespace {

ExitStatus runLint(Session& session) {
  Compilation& compilation = session.compilation();
  compileFiles(session, session.commandLine().operands(), overridesFrom(session.commandLine()));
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
          {{"--format", "text|json", "How to print them"},
           {"--set", "NAME=VALUE", "Override a param; may be repeated"}},
          runLint};
}

} // namespace rsl
