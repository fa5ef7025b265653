#include "frontend/syntax/expr_builder.h"
#include "frontend/syntax/parse.h"

#include "grammar/ClassAdLexer.h"
#include "grammar/RslLexer.h"

namespace rsl {
namespace {

template <typename Lexer>
ExprSyntax parseWhole(SourceId source, llvm::StringRef text, Dialect dialect, ExprPool& exprs, Arena& arena,
                      Diagnostics& diagnostics) {
  ByteStream bytes(text);
  Lexer lexer(&bytes);
  TokenWindow tokens(lexer, source, text, dialect == Dialect::Rsl);
  StrictParser parser(tokens);
  ExprBuilder builder(tokens, dialect, exprs, arena, diagnostics);
  return builder.expression(parser.parse(&RslParser::wholeExpression).expression());
}

} // namespace

ExprSyntax parseRslExpression(SourceId source, const ParseContext& context) {
  try {
    return parseWhole<RslLexer>(source, context.sources.text(source), Dialect::Rsl, context.exprs,
                                context.arena, context.diagnostics);
  } catch (const SyntaxError& error) {
    context.diagnostics.report(error.code, error.range, "{}", error.message).help(error.help);
    return {};
  }
}

ParsedClassAd parseClassAd(llvm::StringRef text, ExprPool& exprs) {
  Arena ranges;
  // Only RSL's forms have mistakes that a parse survives.
  Diagnostics unused;
  try {
    return {parseWhole<ClassAdLexer>({}, text, Dialect::ClassAd, exprs, ranges, unused).expr, "", 0};
  } catch (const SyntaxError& error) {
    return {nullptr, error.message, error.range.begin};
  }
}

} // namespace rsl
