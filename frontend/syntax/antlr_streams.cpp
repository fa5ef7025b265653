#include "frontend/syntax/antlr_streams.h"

#include "ir/support/limits.h"
#include "ir/support/units.h"

#include "grammar/RslLexer.h"

namespace rsl {

size_t ByteStream::LA(ssize_t offset) {
  const size_t at = position_ + offset - (offset > 0 ? 1 : 0);
  return at < text_.size() ? static_cast<unsigned char>(text_[at]) : antlr4::IntStream::EOF;
}

std::string ByteStream::getText(const antlr4::misc::Interval& interval) {
  return text_.slice(interval.a, interval.b + 1).str();
}

bool opensBracket(size_t tokenType) {
  return tokenType == RslLexer::LEFT_PAREN || tokenType == RslLexer::LEFT_BRACKET ||
         tokenType == RslLexer::LEFT_BRACE || tokenType == RslLexer::HOLE_OPEN;
}

bool closesBracket(size_t tokenType) {
  return tokenType == RslLexer::RIGHT_PAREN || tokenType == RslLexer::RIGHT_BRACKET ||
         tokenType == RslLexer::RIGHT_BRACE;
}

void TokenWindow::dropConsumed() {
  for (; first_ + 1 < position_; ++first_)
    window_.pop_front();
  nesting_ = 0;
}

SourceRange TokenWindow::rangeOf(const antlr4::Token* token) const {
  return {source_, static_cast<uint32_t>(token->getStartIndex()),
          static_cast<uint32_t>(token->getStopIndex() + 1)};
}

antlr4::Token* TokenWindow::LT(ssize_t offset) {
  if (offset < 0 && position_ < first_ - offset)
    return nullptr;
  const size_t index = position_ + offset - (offset > 0 ? 1 : 0);
  while (size() <= index)
    fetch();
  return get(index);
}

antlr4::CommonToken& TokenWindow::peek(size_t distance) {
  while (lexed_.size() <= distance) {
    lexed_.emplace_back(static_cast<antlr4::CommonToken*>(lexer_.nextToken().release()));
    // In `f"{x";` the quote that should end the text starts a string in the hole. Leave both.
    if (lexed_.back()->getType() == RslLexer::UNCLOSED_STRING && !lexer_.modeStack.empty() &&
        lexer_.modeStack.back() == RslLexer::OneLineText) {
      lexer_.popMode();
      lexer_.popMode();
    }
  }
  return *lexed_[distance];
}

void TokenWindow::fetch() {
  peek(0).setTokenIndex(size());
  antlr4::CommonToken& token = *window_.emplace_back(std::move(lexed_.front()));
  lexed_.pop_front();

  const size_t type = token.getType();
  if (type == RslLexer::INTEGER || type == RslLexer::REAL)
    joinUnit(token);
  else if (closesBracket(type) && nesting_ > 0)
    --nesting_;
  else if (opensBracket(type) && ++nesting_ > Limits::Nesting)
    throw SyntaxError{rangeOf(&token), fmt::format("brackets are nested more than {} deep", Limits::Nesting),
                      "", Code::Limit};
}

// Any word after a number is taken for its unit, so that a wrong one gets a message about units.
void TokenWindow::joinUnit(antlr4::CommonToken& number) {
  auto take = [&] {
    number.setStopIndex(peek(0).getStopIndex());
    lexed_.pop_front();
  };
  if (peek(0).getType() != RslLexer::IDENTIFIER || peek(0).getLine() != number.getLine() ||
      peek(1).getType() == RslLexer::ASSIGN)
    return;
  number.setType(RslLexer::QUANTITY);
  take();

  const bool slashTouches = peek(0).getType() == RslLexer::SLASH &&
                            peek(0).getStartIndex() == number.getStopIndex() + 1 &&
                            peek(1).getStartIndex() == peek(0).getStopIndex() + 1;
  if (slashTouches && peek(1).getType() == RslLexer::IDENTIFIER && parseUnit(textOf(&peek(1))) &&
      peek(2).getType() != RslLexer::LEFT_PAREN) {
    take();
    take();
  }
}

} // namespace rsl
