#include "frontend/syntax/parse.h"
#include "frontend/syntax/statement_builder.h"
#include "ir/support/limits.h"

#include "grammar/RslLexer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rsl {
namespace {

enum class Ending : uint8_t { Semicolon, Block, Either };

Ending endingOf(StatementKind kind) {
  using enum StatementKind;
  switch (kind) {
  case Recipe:
  case For:
  case If:
  case Cross: return Ending::Block;
  case Template:
  case Link:
  case File:
  case Place:
  case Connect:
  case Given:
  case Goal: return Ending::Either;
  default: return kind >= Node && kind <= Component ? Ending::Either : Ending::Semicolon;
  }
}

/// Follows semicolons and braces, and has ANTLR parse the head of each statement.
class FileParser {
public:
  FileParser(SourceId source, const ParseContext& context)
      : context_(context), bytes_(context.sources.text(source)), lexer_(&bytes_),
        tokens_(lexer_, source, context.sources.text(source)), parser_(tokens_),
        exprs_(tokens_, context.exprs, context.arena, context.diagnostics) {}

  ParsedFile parse() {
    std::vector<Statement> statements;
    try {
      for (statementsInto(statements); !at(antlr4::Token::EOF); statementsInto(statements)) {
        report({tokens_.rangeOf(tokens_.LT(1)), "this '}' closes no block"});
        tokens_.consume();
      }
    } catch (const SyntaxError& error) {
      report(error);
      file_.isWhole = false;
    }
    file_.root = makeBlock(statements);
    file_.currencies = exprs_.currencies();
    return std::move(file_);
  }

private:
  bool at(size_t type) { return tokens_.LA(1) == type; }
  bool accept(size_t type) {
    const bool found = at(type);
    if (found)
      tokens_.consume();
    return found;
  }

  void report(const SyntaxError& error) {
    context_.diagnostics.report(error.code, error.range, "{}", error.message).help(error.help);
  }

  const Block* makeBlock(llvm::ArrayRef<Statement> statements) {
    return context_.arena.make<Block>(context_.arena.copy(statements));
  }

  size_t indentOf(uint32_t offset) const {
    const llvm::StringRef line = tokens_.text().substr(tokens_.text().take_front(offset).rfind('\n') + 1);
    return line.find_first_not_of(" \t");
  }
  bool atLineStart() { return tokens_.LT(-1) && tokens_.LT(1)->getLine() > tokens_.LT(-1)->getLine(); }

  void statementsInto(std::vector<Statement>& statements) {
    while (!at(RslParser::RIGHT_BRACE) && !at(antlr4::Token::EOF))
      if (!accept(RslParser::SEMICOLON))
        statementInto(statements);
  }

  void statementInto(std::vector<Statement>& statements) {
    tokens_.dropConsumed();
    const size_t firstToken = tokens_.index();
    const size_t count = statements.size();
    try {
      buildStatements(parser_.parse(&RslParser::head), tokens_, exprs_, context_.arena, statements);
      if (!endHead(statements.back()))
        return;
    } catch (const SyntaxError& error) {
      if (error.code == Code::Limit)
        throw;
      report(error);
      statements.resize(count);
      skipStatement(firstToken, error.range.begin);
      return;
    }
    Statement& statement = statements.back();
    statement.body = block(statement);
    if (statement.kind == StatementKind::If && at(RslParser::ELSE) && tokens_.LA(2) != RslParser::ASSIGN)
      statement.otherwise = alternative(statement);
  }

  /// Consumes what ends a head. Returns whether that opened a block.
  bool endHead(Statement& statement) {
    const Ending ending = endingOf(statement.kind);
    if (ending != Ending::Semicolon && accept(RslParser::LEFT_BRACE))
      return true;
    if (ending == Ending::Either)
      statement.body = makeBlock({});
    if (ending != Ending::Block && accept(RslParser::SEMICOLON))
      return false;

    static constexpr llvm::StringRef Expected[] = {"';'", "'{'", "';' or '{'"};
    const SyntaxError error = unexpectedToken(tokens_, tokens_.LT(1), Expected[static_cast<size_t>(ending)]);
    // Where only the semicolon is missing, the statement is whole, and so is the next.
    if (ending == Ending::Block || !(atLineStart() || at(RslParser::RIGHT_BRACE) || at(antlr4::Token::EOF)))
      throw SyntaxError(error);
    report(error);
    return false;
  }

  llvm::SaveAndRestore<uint32_t> deeper(SourceRange where) {
    if (depth_ >= Limits::Nesting)
      throw SyntaxError{where, fmt::format("blocks are nested more than {} deep", Limits::Nesting), "",
                        Code::Limit};
    return {depth_, depth_ + 1};
  }

  /// Parses from after a `{` to after its `}`.
  const Block* block(const Statement& owner) {
    const auto nested = deeper(owner.range);
    const SourceRange opening = tokens_.rangeOf(tokens_.LT(-1));
    std::vector<Statement> statements;
    statementsInto(statements);

    const SourceRange closing = tokens_.rangeOf(tokens_.LT(1));
    if (at(RslParser::RIGHT_BRACE)) {
      // A brace that is indented less than its opening was probably meant for an outer block.
      if (!suspect_ && atLineStart() && indentOf(closing.begin) < indentOf(owner.range.begin))
        suspect_ = opening;
      tokens_.consume();
    } else if (std::exchange(file_.isWhole, false) && !file_.skippedAnything) {
      report({suspect_ ? suspect_ : opening, "this '{' is never closed", "add the '}' where the block ends"});
    }
    return makeBlock(statements);
  }

  const Block* alternative(const Statement& branch) {
    const auto nested = deeper(branch.range);
    tokens_.consume();
    if (accept(RslParser::LEFT_BRACE))
      return block(branch);
    if (!at(RslParser::IF))
      report(unexpectedToken(tokens_, tokens_.LT(1), "'{' or 'if'"));
    std::vector<Statement> statements;
    if (!at(RslParser::RIGHT_BRACE) && !at(antlr4::Token::EOF))
      statementInto(statements);
    return makeBlock(statements);
  }

  /// Skips a broken statement with its block. Its brackets may not balance, so layout has a say too.
  void skipStatement(size_t firstToken, uint32_t errorOffset) {
    file_.skippedAnything = true;
    tokens_.seek(firstToken);
    const size_t indent = indentOf(tokens_.LT(1)->getStartIndex());
    int brackets = 0;
    int braces = 0;
    for (bool isFirst = true; !at(antlr4::Token::EOF); isFirst = false) {
      const antlr4::Token* token = tokens_.LT(1);
      const size_t type = token->getType();
      const bool isPastError = !isFirst && token->getStartIndex() >= errorOffset;
      const bool continues = (closesBracket(type) && brackets > 0) || type == RslParser::ELSE;
      if (isPastError && atLineStart() && !continues && indentOf(token->getStartIndex()) <= indent)
        return;
      if (isPastError && type == RslParser::RIGHT_BRACE && braces == 0)
        return;

      file_.skippedWords.emplace_back(type == RslParser::TEXT ? "" : tokens_.textOf(token).trim('\''));
      brackets += static_cast<int>(opensBracket(type)) - static_cast<int>(closesBracket(type));
      braces += static_cast<int>(type == RslParser::LEFT_BRACE || type == RslParser::HOLE_OPEN) -
                static_cast<int>(type == RslParser::RIGHT_BRACE);
      tokens_.consume();
      tokens_.dropConsumed();
      if (isPastError && type == RslParser::SEMICOLON && brackets <= 0)
        return;
    }
  }

  const ParseContext& context_;
  ByteStream bytes_;
  RslLexer lexer_;
  TokenWindow tokens_;
  StrictParser parser_;
  ExprBuilder exprs_;

  ParsedFile file_;
  uint32_t depth_ = 0;
  SourceRange suspect_;
};

} // namespace

ParsedFile parseRslFile(SourceId source, const ParseContext& context) {
  return FileParser(source, context).parse();
}

} // namespace rsl
