// The streams that feed ANTLR: bytes instead of UTF-32, and tokens that are dropped once they are parsed.
#pragma once

#include "ir/support/diagnostics.h"

#include <CharStream.h>
#include <CommonToken.h>
#include <Lexer.h>
#include <TokenStream.h>

#include <deque>
#include <mutex>

namespace rsl {

/// Ends the parse of one statement or expression.
struct SyntaxError {
  SourceRange range;
  std::string message;
  std::string help = {};
  Code code = Code::Syntax;
  /// What belongs in the place of `range`, if that is clear.
  std::string replacement = {};
};

/// Lexers and parsers share caches that older runtimes do not guard, so only one thread at a time has a
/// stream.
class ByteStream final : public antlr4::CharStream {
public:
  explicit ByteStream(llvm::StringRef text) : text_(text) {}

  void consume() override { ++position_; }
  size_t LA(ssize_t offset) override;
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  size_t index() override { return position_; }
  void seek(size_t index) override { position_ = std::min(index, text_.size()); }
  size_t size() override { return text_.size(); }
  std::string getSourceName() const override { return ""; }
  std::string getText(const antlr4::misc::Interval& interval) override;
  std::string toString() const override { return text_.str(); }

private:
  static inline std::mutex sharedCaches;
  std::scoped_lock<std::mutex> lock_{sharedCaches};
  llvm::StringRef text_;
  size_t position_ = 0;
};

/// The tokens from the current statement on. It joins numbers with their units, and refuses brackets
/// that are nested deeply enough to overflow ANTLR's stack.
class TokenWindow final : public antlr4::TokenStream {
public:
  TokenWindow(antlr4::Lexer& lexer, SourceId source, llvm::StringRef text)
      : lexer_(lexer), source_(source), text_(text) {}

  /// Frees all that is before the last consumed token.
  void dropConsumed();

  SourceRange rangeOf(const antlr4::Token* token) const;
  llvm::StringRef textOf(SourceRange range) const { return text_.slice(range.begin, range.end); }
  llvm::StringRef textOf(const antlr4::Token* token) const { return textOf(rangeOf(token)); }
  llvm::StringRef text() const { return text_; }

  antlr4::Token* LT(ssize_t offset) override;
  size_t LA(ssize_t offset) override { return LT(offset)->getType(); }
  antlr4::Token* get(size_t index) const override { return window_[index - first_].get(); }
  void consume() override { ++position_; }
  size_t index() override { return position_; }
  void seek(size_t index) override { position_ = index; }
  size_t size() override { return first_ + window_.size(); }
  ssize_t mark() override { return 0; }
  void release(ssize_t /*marker*/) override {}
  antlr4::TokenSource* getTokenSource() const override { return &lexer_; }

  // Only ANTLR's own messages would use these.
  std::string getSourceName() const override { return ""; }
  std::string getText() override { return ""; }
  std::string getText(const antlr4::misc::Interval& /*interval*/) override { return ""; }
  std::string getText(antlr4::RuleContext* /*context*/) override { return ""; }
  std::string getText(antlr4::Token* /*start*/, antlr4::Token* /*stop*/) override { return ""; }

private:
  using TokenPointer = std::unique_ptr<antlr4::CommonToken>;

  void fetch();
  antlr4::CommonToken& peek(size_t distance);
  void joinUnit(antlr4::CommonToken& number);

  antlr4::Lexer& lexer_;
  SourceId source_;
  llvm::StringRef text_;

  std::deque<TokenPointer> lexed_;
  std::deque<TokenPointer> window_;
  size_t first_ = 0;
  size_t position_ = 0;
  uint32_t nesting_ = 0;
};

bool opensBracket(size_t tokenType);
bool closesBracket(size_t tokenType);

} // namespace rsl
