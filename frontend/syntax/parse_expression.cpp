#include "frontend/syntax/expr_builder.h"
#include "frontend/syntax/parse.h"

#include "grammar/RslLexer.h"

namespace rsl {

ExprSyntax parseRslExpression(SourceId source, const ParseContext& context) {
  const llvm::StringRef text = context.sources.text(source);
  ByteStream bytes(text);
  RslLexer lexer(&bytes);
  TokenWindow tokens(lexer, source, text);
  try {
    StrictParser parser(tokens);
    ExprBuilder builder(tokens, context.exprs, context.arena, context.diagnostics);
    return builder.expression(parser.parse(&RslParser::wholeExpression).expression());
  } catch (const SyntaxError& error) {
    context.diagnostics.report(error.code, error.range, "{}", error.message).help(error.help);
    return {};
  }
}

} // namespace rsl
