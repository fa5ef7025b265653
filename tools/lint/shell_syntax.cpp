#include "tools/lint/shell_syntax.h"

#include "ir/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rsl {
namespace {

/// Ends the parse with no verdict.
struct ShellInDoubt {};

/// Bash's grammar by recursive descent, with one token of look-ahead. A `$(...)` gets a parser of its own.
class ShellParser {
public:
  ShellParser(llvm::StringRef text, size_t position, uint32_t depth)
      : text_(text), position_(position), depth_(depth) {
    limitDepth();
  }

  void program() {
    advance();
    commands();
    if (kind_ != TokenKind::End)
      unexpected();
  }

private:
  enum class TokenKind : uint8_t { Word, Operator, Redirection, End };

  void limitDepth() const {
    constexpr uint32_t Deepest = 100;
    if (depth_ > Deepest)
      throw ShellInDoubt();
  }

  // Commands

  bool at(llvm::StringRef spelling) const { return token_ == spelling; }
  bool atAny(std::initializer_list<llvm::StringRef> spellings) const {
    return llvm::is_contained(spellings, token_);
  }
  size_t offset() const { return token_.begin() - text_.begin(); }
  bool accept(llvm::StringRef spelling) {
    const bool found = at(spelling);
    if (found)
      advance();
    return found;
  }
  void skipNewlines() {
    while (at("\n"))
      advance();
  }

  [[noreturn]] void unexpected() const {
    if (kind_ == TokenKind::End || at("\n"))
      throw ShellMistake{static_cast<size_t>(previous_.begin() - text_.begin()),
                         fmt::format("something must follow '{}'", previous_)};
    throw ShellMistake{offset(),
                       fmt::format("'{}' cannot stand here", token_.contains('\0') ? "{...}" : token_)};
  }
  [[noreturn]] void unclosed(llvm::StringRef opening, llvm::StringRef closing) const {
    throw ShellMistake{static_cast<size_t>(opening.begin() - text_.begin()),
                       opening.ends_with(closing) ? fmt::format("this {} is never closed", opening)
                                                  : fmt::format("this '{}' has no '{}'", opening, closing)};
  }
  void check(llvm::StringRef closing, llvm::StringRef opening) const {
    if (kind_ == TokenKind::End)
      unclosed(opening, closing);
    if (!at(closing))
      unexpected();
  }
  void expect(llvm::StringRef closing, llvm::StringRef opening) {
    check(closing, opening);
    advance();
  }
  void expectWord() {
    if (kind_ != TokenKind::Word)
      unexpected();
    advance();
  }

  bool atEndOfCommands() const {
    return kind_ == TokenKind::End ||
           atAny({")", ";;", ";&", ";;&", "}", "then", "elif", "else", "fi", "do", "done", "esac"});
  }

  void commands() {
    for (skipNewlines(); !atEndOfCommands(); skipNewlines()) {
      for (pipeline(); accept("&&") || accept("||"); pipeline())
        skipNewlines();
      if (!accept(";") && !accept("&") && !accept("\n"))
        return;
    }
  }

  void someCommands() {
    skipNewlines();
    if (atEndOfCommands() && kind_ != TokenKind::End)
      unexpected();
    commands();
  }

  void pipeline() {
    while (accept("!") || accept("time"))
      if (kind_ == TokenKind::End || atAny({";", "\n"}))
        return;
    for (command(); accept("|") || accept("|&"); command())
      skipNewlines();
  }

  void command() {
    if (at("coproc"))
      throw ShellInDoubt();
    if (compound())
      return;
    if (atEndOfCommands() || kind_ == TokenKind::Operator || atAny({"in", "]]", "!"}))
      unexpected();
    const bool isDeclared = accept("function");
    const bool mayNameFunction = kind_ == TokenKind::Word && !token_.contains('=');
    if (isDeclared || mayNameFunction)
      expectWord();
    if (isDeclared || (mayNameFunction && at("(")))
      return functionBody(isDeclared);
    while (kind_ == TokenKind::Word || kind_ == TokenKind::Redirection)
      kind_ == TokenKind::Word ? advance() : redirection();
  }

  void functionBody(bool isDeclared) {
    if (at("(") && text_.substr(position_).ltrim(" \t").starts_with(')')) {
      advance();
      advance();
    } else if (!isDeclared) {
      unexpected();
    }
    skipNewlines();
    if (!compound())
      unexpected();
  }

  void redirection() {
    const bool startsHereDocument =
        token_.ends_with("<<-") || (token_.ends_with("<<") && !token_.ends_with("<<<"));
    advance();
    if (startsHereDocument) {
      std::string& delimiter = delimiters_.emplace_back(token_);
      llvm::erase_if(delimiter, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
    }
    // In `2>&1>file`, the 1 is the target of the first.
    if (kind_ == TokenKind::Redirection && llvm::isDigit(token_.front()) && previous_.ends_with('&'))
      return;
    expectWord();
  }

  bool compound() {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    limitDepth();
    const llvm::StringRef opening = token_;
    if (at("(") && skipArithmetic(offset())) {
      advance();
    } else if (accept("(") || accept("{")) {
      someCommands();
      expect(opening == "(" ? ")" : "}", opening);
    } else if (accept("if")) {
      branches(opening);
    } else if (accept("while") || accept("until")) {
      someCommands();
      loopBody(opening);
    } else if (accept("for") || accept("select")) {
      loopHead();
      if (!at("{") || !compound())
        loopBody(opening);
    } else if (accept("case")) {
      cases(opening);
    } else if (accept("[[")) {
      while (kind_ != TokenKind::End && !at("]]"))
        advance();
      expect("]]", opening);
    } else {
      return false;
    }
    while (kind_ == TokenKind::Redirection)
      redirection();
    return true;
  }

  void branches(llvm::StringRef opening) {
    do {
      someCommands();
      expect("then", opening);
      someCommands();
    } while (accept("elif"));
    if (accept("else"))
      someCommands();
    expect("fi", opening);
  }

  void loopHead() {
    if (at("(") && skipArithmetic(offset())) {
      advance();
    } else {
      expectWord();
      skipNewlines();
      for (const bool hasWords = accept("in"); hasWords && kind_ == TokenKind::Word;)
        advance();
    }
    accept(";");
    skipNewlines();
  }

  void loopBody(llvm::StringRef opening) {
    expect("do", opening);
    someCommands();
    expect("done", opening);
  }

  void cases(llvm::StringRef opening) {
    expectWord();
    skipNewlines();
    expect("in", opening);
    for (skipNewlines(); kind_ != TokenKind::End && !at("esac"); skipNewlines()) {
      accept("(");
      do
        expectWord();
      while (accept("|"));
      expect(")", opening);
      commands();
      if (!accept(";;") && !accept(";&") && !accept(";;&"))
        break;
    }
    expect("esac", opening);
  }

  // Tokens

  llvm::StringRef rest() const { return text_.substr(position_); }

  void advance() {
    if (at("\n"))
      skipHereDocuments();
    else
      previous_ = token_;
    while (rest().starts_with(' ') || rest().starts_with('\t') || rest().starts_with("\\\n"))
      position_ += rest().front() == '\\' ? 2 : 1;
    if (rest().starts_with('#'))
      position_ = text_.find('\n', position_);
    const size_t start = position_ = std::min(position_, text_.size());
    kind_ = scanToken();
    token_ = text_.slice(start, position_);
  }

  void skipHereDocuments() {
    for (const std::string& delimiter : std::exchange(delimiters_, {})) {
      for (bool ended = false; !ended && !rest().empty();) {
        const llvm::StringRef line = rest().split('\n').first;
        ended = line.ltrim('\t') == delimiter;
        position_ += line.size() + 1;
      }
    }
  }

  bool skip(llvm::StringRef spelling) {
    const bool found = rest().starts_with(spelling);
    position_ += found ? spelling.size() : 0;
    return found;
  }
  bool skipAny(std::initializer_list<llvm::StringRef> spellings) {
    return llvm::any_of(spellings, [&](llvm::StringRef each) { return skip(each); });
  }

  TokenKind scanToken() {
    if (rest().empty())
      return TokenKind::End;
    const size_t start = position_;
    position_ += rest().take_while(llvm::isDigit).size();
    if (!rest().starts_with("<(") && !rest().starts_with(">(") &&
        (skipAny({"<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"}) ||
         (position_ == start && skipAny({"&>>", "&>"}))))
      return TokenKind::Redirection;
    position_ = start;
    if (skipAny({"&&", "||", "|&", ";;&", ";;", ";&", "|", "&", ";", "(", ")", "\n"}))
      return TokenKind::Operator;

    while (!rest().empty()) {
      if (skipAny({"<(", ">("}))
        substitution();
      else if (skip("=("))
        array();
      else if (llvm::StringRef(" \t\n|&;()<>").contains(rest().front()))
        break;
      else
        wordPart(false);
    }
    return TokenKind::Word;
  }

  /// Passes one character, or a whole quotation or expansion.
  void wordPart(bool inDoubleQuotes) {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    limitDepth();
    if (!inDoubleQuotes && skip("$'"))
      return skipUntil("'", 2, [&] { position_ += rest().front() == '\\' ? 2 : 1; });
    if (!inDoubleQuotes && skip("'"))
      return skipUntil("'", 1, [&] { ++position_; });
    if (skip("\""))
      return skipUntil("\"", 1, [&] { wordPart(true); });
    if (skip("`"))
      return skipUntil("`", 1, [&] { position_ += rest().front() == '\\' ? 2 : 1; });
    if (skip("${"))
      return skipUntil("}", 2, [&] { wordPart(false); });
    if (rest().starts_with("$((") && skipArithmetic(position_ + 1))
      return;
    if (skip("$("))
      return substitution();
    position_ += rest().front() == '\\' || rest().starts_with("$$") ? 2 : 1;
  }

  void skipUntil(llvm::StringRef closing, size_t openingLength, llvm::function_ref<void()> step) {
    const llvm::StringRef opening = text_.substr(position_ - openingLength, openingLength);
    while (!skip(closing))
      rest().empty() ? unclosed(opening, closing) : step();
  }

  /// Passes a `((...))` that starts at `start`, unless those turn out to be two parentheses.
  bool skipArithmetic(size_t start) {
    if (!text_.substr(start).starts_with("(("))
      return false;
    size_t open = 0;
    for (size_t at = start + 1; at < text_.size(); ++at) {
      open += text_[at] == '(' ? 1 : 0;
      if (text_[at] != ')' || --open > 0)
        continue;
      if (!text_.substr(at).starts_with("))"))
        throw ShellInDoubt();
      position_ = at + 2;
      return true;
    }
    return false;
  }

  /// Each of these goes from after the opening parenthesis to after the closing one.
  void substitution() {
    ShellParser inner(text_, position_, depth_ + 1);
    inner.advance();
    inner.commands();
    inner.check(")", text_.substr(position_ - 2, 2));
    position_ = inner.position_;
  }

  void array() {
    ShellParser inner(text_, position_, depth_ + 1);
    do
      inner.advance();
    while (inner.kind_ == TokenKind::Word || inner.at("\n"));
    if (!inner.at(")") && inner.kind_ != TokenKind::End)
      throw ShellInDoubt();
    inner.check(")", text_.substr(position_ - 1, 1));
    position_ = inner.position_;
  }

  llvm::StringRef text_;
  size_t position_;
  uint32_t depth_;
  TokenKind kind_ = TokenKind::End;
  llvm::StringRef token_ = text_.substr(position_, 0);
  llvm::StringRef previous_;
  /// Of the here-documents that start on this line.
  std::vector<std::string> delimiters_;
};

} // namespace

std::optional<ShellMistake> findShellMistake(llvm::StringRef command) {
  // Both change the grammar of the lines after them.
  if (command.contains("extglob") || command.contains("expand_aliases"))
    return std::nullopt;
  try {
    ShellParser(command, 0, 0).program();
  } catch (const ShellMistake& mistake) {
    return mistake;
  } catch (const ShellInDoubt&) {
    return std::nullopt;
  }
  return std::nullopt;
}

} // namespace rsl
