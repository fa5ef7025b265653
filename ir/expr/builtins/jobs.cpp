// A job's arguments and environment, in the two syntaxes of submit files. Version 1 cannot quote;
// in version 2, single quotes protect spaces, and two of them stand for one.
#include "ir/expr/builtins/arguments.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace rsl {
namespace {

constexpr llvm::StringRef ArgumentSpaces = " \t\n\r";

/// Nothing if a quote is not closed.
std::optional<std::vector<std::string>> splitArguments(llvm::StringRef text, bool knowsQuotes) {
  std::vector<std::string> words;
  bool inWord = false;
  bool inQuotes = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!inQuotes && ArgumentSpaces.contains(text[at])) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    if (!knowsQuotes || text[at] != '\'')
      words.back() += text[at];
    else if (inQuotes && text.substr(at).starts_with("''"))
      words.back() += text[++at];
    else
      inQuotes = !inQuotes;
  }
  return inQuotes ? std::nullopt : std::optional(words);
}

/// Quotes go around the runs of characters that need them, not around the word.
void appendQuotedArgument(std::string& text, llvm::StringRef word) {
  text += text.empty() ? "" : " ";
  text += word.empty() ? "''" : "";
  for (const char c : word) {
    if (c != '\'' && !ArgumentSpaces.contains(c)) {
      text += c;
      continue;
    }
    if (text.ends_with('\''))
      text.pop_back();
    else
      text += '\'';
    text.append(c == '\'' ? 2 : 1, c);
    text += '\'';
  }
}

/// 1 or 2; 0 for anything else.
int syntaxVersion(const BuiltinCall& call) {
  if (call.size() == 1)
    return 2;
  const int version = call[1].isInteger() ? static_cast<int>(call[1].asInteger()) : 0;
  return version == 1 || version == 2 ? version : 0;
}

Value argsToList(const BuiltinCall& call) {
  const int version = syntaxVersion(call);
  const auto words =
      version != 0 && call[0].isString() ? splitArguments(call[0].asString(), version == 2) : std::nullopt;
  if (!words)
    return errorFor(call[0]);
  llvm::SmallVector<Value> items;
  for (const std::string& word : *words)
    items.push_back(newString(call, word));
  return call.evaluator.makeList(items, call.expr);
}

Value listToArgs(const BuiltinCall& call) {
  const int version = syntaxVersion(call);
  if (version == 0 || !isListArgument(call, call[0]))
    return errorFor(call[0]);
  std::string text;
  for (const Value item : itemsOf(call, call[0])) {
    if (!item.isString() ||
        (version == 1 && item.asString().find_first_of(ArgumentSpaces) != llvm::StringRef::npos))
      return errorFor(item);
    if (version == 2)
      appendQuotedArgument(text, item.asString());
    else
      text += (text.empty() ? "" : " ") + item.asString().str();
  }
  return newString(call, text);
}

class JobEnvironment {
public:
  /// Takes `name=value`, or a `$$` macro that the match will fill in.
  bool add(llvm::StringRef entry) {
    if (entry.contains('=') ? entry.starts_with('=') : !entry.contains("$$"))
      return false;
    entries_[entry.split('=').first.str()] = entry;
    return true;
  }

  std::string text() const {
    std::string text;
    for (const auto& [name, entry] : entries_)
      appendQuotedArgument(text, entry);
    return text;
  }

private:
  std::map<std::string, std::string> entries_;
};

Value envV1ToV2(const BuiltinCall& call) {
  if (!call[0].isString())
    return undefinedOrError(call[0]);
  // The text may start with the delimiter that it uses.
  llvm::StringRef rest = call[0].asString();
  std::string ends = ";\n";
  if (!rest.empty() && llvm::StringRef("!#$%&*+,-/:;<>?@^`|~\x1F").contains(rest.front())) {
    ends.front() = rest.front();
    rest = rest.drop_front();
  }
  JobEnvironment environment;
  while (!(rest = rest.ltrim(ArgumentSpaces)).empty()) {
    const llvm::StringRef entry = rest.take_front(rest.find_first_of(ends));
    if (!entry.empty() && !environment.add(entry))
      return Value::error();
    rest = rest.substr(entry.size() + 1);
  }
  return newString(call, environment.text());
}

Value mergeEnvironment(const BuiltinCall& call) {
  JobEnvironment environment;
  for (const Value argument : call.arguments) {
    if (argument.isUndefined())
      continue;
    const auto entries = argument.isString() ? splitArguments(argument.asString(), true) : std::nullopt;
    if (!entries || !llvm::all_of(*entries, [&](llvm::StringRef entry) { return environment.add(entry); }))
      return errorFor(argument);
  }
  return newString(call, environment.text());
}

} // namespace

llvm::ArrayRef<Builtin> jobBuiltins() {
  static constexpr Builtin Table[] = {
      {"argsToList", 1, 2, Arguments::Plain, argsToList},
      {"listToArgs", 1, 2, Arguments::Plain, listToArgs},
      {"envV1ToV2", 1, 1, Arguments::Plain, envV1ToV2},
      {"mergeEnvironment", 0, Builtin::Many, Arguments::Plain, mergeEnvironment},
  };
  return Table;
}

} // namespace rsl
