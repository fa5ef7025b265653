#include "frontend/syntax/lexemes.h"

#include "frontend/syntax/antlr_streams.h"

#include "grammar/RslLexer.h"

namespace rsl {
namespace {

Lexeme::Kind lexemeKindOf(size_t type, llvm::StringRef text) {
  switch (type) {
  case RslLexer::STRING:
  case RslLexer::LONG_STRING:
  case RslLexer::UNCLOSED_STRING:
  case RslLexer::TEXT_OPEN:
  case RslLexer::LONG_TEXT_OPEN:
  case RslLexer::TEXT:
  case RslLexer::TEXT_CLOSE: return Lexeme::Kind::Text;
  case RslLexer::QUOTED_NAME: return Lexeme::Kind::Word;
  default: return isIdentifier(text) ? Lexeme::Kind::Word : Lexeme::Kind::Other;
  }
}

} // namespace

std::vector<llvm::StringRef> commentsIn(llvm::StringRef gap) {
  std::vector<llvm::StringRef> comments;
  while (!(gap = gap.substr(gap.find_first_of("/#"))).empty()) {
    comments.push_back(gap.take_front(gap.starts_with("/*") ? gap.find("*/", 2) + 2 : gap.find('\n')));
    gap = gap.drop_front(comments.back().size());
  }
  return comments;
}

std::vector<Lexeme> lexemesOf(llvm::StringRef text) {
  ByteStream bytes(text);
  RslLexer lexer(&bytes);
  std::vector<Lexeme> lexemes;
  for (size_t end = 0;;) {
    const std::unique_ptr<antlr4::Token> token = lexer.nextToken();
    for (const llvm::StringRef comment : commentsIn(text.slice(end, token->getStartIndex())))
      lexemes.push_back({Lexeme::Kind::Comment, comment});
    if (token->getType() == antlr4::Token::EOF)
      return lexemes;
    end = token->getStopIndex() + 1;
    const llvm::StringRef spelling = text.slice(token->getStartIndex(), end);
    lexemes.push_back({lexemeKindOf(token->getType(), spelling), spelling});
  }
}

} // namespace rsl
