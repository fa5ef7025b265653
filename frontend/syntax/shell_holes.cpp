#include "frontend/syntax/shell_holes.h"

#include <llvm/ADT/StringExtras.h>

namespace rsl {
namespace {

class ShellScanner {
public:
  explicit ShellScanner(llvm::StringRef command) : command_(command), rest_(command) {}

  std::vector<HolePlacement> scan() {
    while (!rest_.empty())
      step();
    return std::move(placements_);
  }

private:
  enum class Inside : uint8_t { Command, DoubleQuotes, Backticks, Arithmetic, ArithmeticGroup, Expansion };

  static constexpr llvm::StringRef EscapedQuote = R"(\")";
  static constexpr llvm::StringRef QuotesAdvice =
      "take the quotes away from around it; rslc quotes each value";

  void step() {
    if (rest_.front() == HoleMark)
      return hole();
    // `\"` is how one would try to put quotes into sh"...". The shell keeps them, around the value.
    if (rest_.starts_with(EscapedQuote)) {
      const llvm::StringRef line = rest_.drop_front(EscapedQuote.size()).split('\n').first;
      inEscapedQuotes_ = !inEscapedQuotes_ && line.contains(EscapedQuote);
    }
    if (rest_.starts_with('\\'))
      return skip(2, "after a backslash", "remove the backslash, or write '{{' for a brace");
    if (rest_.starts_with({"$\0", 2}))
      return skip(2, "after '$'", "write '${{name}}' for a shell variable");
    if (closeInnermost() || openSubstitution())
      return;
    if (open_.back() == Inside::DoubleQuotes || !openQuotes())
      other();
  }

  bool closeInnermost() {
    static constexpr llvm::StringRef Closers[] = {")", "\"", "`", "))", ")", "}"};
    if (open_.size() == 1 || !rest_.consume_front(Closers[static_cast<size_t>(open_.back())]))
      return false;
    open_.pop_back();
    return true;
  }

  bool opens(llvm::StringRef text, Inside inside) {
    if (!rest_.consume_front(text))
      return false;
    open_.push_back(inside);
    return true;
  }

  bool openSubstitution() {
    return opens("$((", Inside::Arithmetic) || opens("$(", Inside::Command) ||
           opens("${", Inside::Expansion) || opens("`", Inside::Backticks);
  }

  bool openQuotes() {
    const bool hasEscapes = rest_.starts_with("$'");
    if (!hasEscapes && !rest_.starts_with('\''))
      return opens("\"", Inside::DoubleQuotes);
    size_t end = hasEscapes ? 2 : 1;
    while (end < rest_.size() && rest_[end] != '\'')
      end += hasEscapes && rest_[end] == '\\' ? 2 : 1;
    skip(end + 1, "inside the command's own quotes", QuotesAdvice);
    return true;
  }

  bool inArithmetic() const {
    return open_.back() == Inside::Arithmetic || open_.back() == Inside::ArithmeticGroup;
  }

  void other() {
    if (inArithmetic() && opens("(", Inside::ArithmeticGroup))
      return;
    if (open_.back() == Inside::Command) {
      if (opens("((", Inside::Arithmetic) || opens("(", Inside::Command) || rest_.consume_front("<<<"))
        return;
      if (rest_.consume_front("<<"))
        return hereDocumentStart();
      if (rest_.consume_front("\n")) {
        inEscapedQuotes_ = false;
        return hereDocumentBodies();
      }
      if (rest_.starts_with('#') &&
          (before().empty() || llvm::StringRef(" \t\n;&|(").contains(before().back())))
        return skip(rest_.find('\n'), "in a shell comment", "write '{{' and '}}' for braces");
    }
    rest_ = rest_.drop_front();
  }

  void hereDocumentStart() {
    rest_.consume_front("-");
    rest_ = rest_.ltrim(" \t");
    const llvm::StringRef word = rest_.take_front(rest_.find_first_of(" \t\n;&|<>()"));
    std::string delimiter = word.str();
    llvm::erase_if(delimiter, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
    delimiters_.push_back(delimiter);
    skipHereDocument(word.size());
  }

  void hereDocumentBodies() {
    for (const std::string& delimiter : std::exchange(delimiters_, {})) {
      for (bool ended = false; !ended && !rest_.empty();) {
        const llvm::StringRef line = rest_.split('\n').first;
        ended = line.ltrim('\t') == delimiter;
        skipHereDocument(line.size() + 1);
      }
    }
  }

  void skipHereDocument(size_t length) {
    skip(length, "in a here-document", "set a shell variable from the hole first, and use that");
  }

  /// Passes over text in which no hole may stand.
  void skip(size_t length, llvm::StringRef danger, llvm::StringRef advice) {
    placements_.insert(placements_.end(), rest_.take_front(length).count(HoleMark),
                       {HoleContext::Touching, danger, advice});
    rest_ = rest_.substr(length);
  }

  void hole() {
    if (llvm::is_contained(open_, Inside::Backticks))
      return skip(1, "inside backticks", "write $(...) in their place");
    if (open_.back() == Inside::DoubleQuotes)
      return skip(1, "inside the command's own quotes", QuotesAdvice);
    if (inEscapedQuotes_)
      return skip(1, R"(between \" and \")", QuotesAdvice);
    if (open_.back() == Inside::Expansion)
      return skip(1, "inside '${...}'", "set a shell variable from the hole first, and use that");

    const size_t wordStart = before().find_last_of(" \t\n") + 1;
    const bool followsExpansion =
        before().drop_front(wordStart).find_first_of("$~{") != llvm::StringRef::npos;
    rest_ = rest_.drop_front();
    const bool precedesOperator = !rest_.empty() && llvm::StringRef("<>=(").contains(rest_.front());
    const HoleContext context =
        followsExpansion || precedesOperator ? HoleContext::Touching : HoleContext::Open;
    placements_.push_back({inArithmetic() ? HoleContext::Arithmetic : context, "", ""});
  }

  llvm::StringRef before() const { return command_.drop_back(rest_.size()); }

  llvm::StringRef command_;
  llvm::StringRef rest_;
  llvm::SmallVector<Inside> open_{Inside::Command};
  bool inEscapedQuotes_ = false;
  std::vector<std::string> delimiters_;
  std::vector<HolePlacement> placements_;
};

} // namespace

std::vector<HolePlacement> placeHoles(llvm::StringRef command) { return ShellScanner(command).scan(); }

} // namespace rsl
