#include "ir/support/diagnostic_printer.h"
#include "tools/driver/commands/commands.h"
#include "tools/driver/pipeline.h"
#include "tools/lint/codes.h"

namespace rsl {
namespace {

ExitStatus explain(Session& session, llvm::StringRef typed) {
  const std::optional<Code> code = codeNamed(typed);
  if (!code) {
    std::vector<std::string> names;
    for (const CodeInfo& info : allCodes())
      names.push_back(info.code.str());
    throw unknownChoice("code", typed, names);
  }
  session.out() << explanationOf(*code);
  return ExitStatus::Done;
}

ExitStatus runLint(Session& session) {
  if (const std::optional<llvm::StringRef> code = session.commandLine().value("--explain"))
    return explain(session, *code);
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
           {"--explain", "CODE", "Say what a code means, with an example"},
           {"--set", "NAME=VALUE", "Override a param; may be repeated"}},
          runLint};
}

} // namespace rsl
