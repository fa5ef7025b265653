// `f"..."` and `sh"..."`.
#pragma once

#include "ir/expr/evaluator.h"

#include <string>

namespace rsl {

/// Where a hole is in a shell command, which decides how its value must be written.
enum class HoleContext : uint8_t {
  /// A harmless word may go unquoted.
  Open,
  /// The text beside the hole could give an unquoted word a meaning, as `$x{v}` or `{n}>file` would.
  Touching,
  /// Inside `$(( ))`, where bash evaluates even quoted text, so only numbers may go.
  Arithmetic,
};

/// A command as a template and the values of its holes. Its text is made only when it is emitted.
struct ShellCommand {
  const Expr* shell;
  const Value* holes;
};

Value evaluateFormat(Evaluator& evaluator, const Expr& format, const Scope* scope);
Value evaluateShell(Evaluator& evaluator, const Expr& shell, const Scope* scope);
/// Checks a hole's value and applies its format. The result is a scalar, a command or a list of them.
Value evaluateHole(Evaluator& evaluator, const Expr& hole, const Scope* scope);
const Expr* liftCommand(Evaluator& evaluator, const ShellCommand& command);

/// The words of `["program", arguments]`: a flat list of scalars, in which a shell command is its text.
Value commandWords(Evaluator& evaluator, Value list, const Expr& where);

/// Whether `format` may follow the colon in a hole: a unit, `[0][width][.digits][d|f|s]`, or both.
bool isHoleFormat(llvm::StringRef format);

/// Appends a string, a number or a boolean as a hole shows it.
void appendScalar(std::string& out, Value value);

/// Appends shell text in which every value is literal. A list gives a word for each element.
void appendShellText(std::string& out, Value value, HoleContext context = HoleContext::Open);

/// `text` as one shell word.
std::string shellWord(llvm::StringRef text);

} // namespace rsl
