#pragma once

#include "frontend/syntax/antlr_streams.h"

#include "grammar/RslParser.h"

namespace rsl {

/// The generated parser, set to stop at the first mistake and to describe it in the user's terms.
class StrictParser final : public RslParser {
public:
  explicit StrictParser(TokenWindow& tokens);

  /// Runs one rule, and throws `SyntaxError`. The tree is valid until the next call.
  template <typename Context>
  Context& parse(Context* (RslParser::*rule)()) {
    getTreeTracker().reset();
    return *(this->*rule)();
  }

  void enterRecursionRule(antlr4::ParserRuleContext* context, size_t state, size_t rule,
                          int precedence) override;
  using RslParser::enterRecursionRule;

private:
  TokenWindow& tokens_;
};

/// The error for finding `found` where `expected` should be; `expected` may be empty.
SyntaxError unexpectedToken(const TokenWindow& tokens, const antlr4::Token* found, llvm::StringRef expected);

} // namespace rsl
