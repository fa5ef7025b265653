#include "ir/expr/printer.h"

#include "ir/expr/ad.h"
#include "ir/expr/interpolation.h"
#include "ir/expr/operators.h"
#include "ir/expr/times.h"
#include "ir/support/limits.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace rsl {
namespace {

class Printer {
public:
  explicit Printer(PrintStyle style)
      : exact_(style != PrintStyle::Source), indented_(style == PrintStyle::HTCondorIndented) {}

  std::string take() { return std::move(out_); }

  void expr(const Expr& e) {
    // Sharing lets a small expression have an enormous text.
    if (out_.size() > Limits::StringBytes)
      return;
    switch (e.op) {
    case Op::Literal: value(e.literal); break;
    case Op::Name: name(e.name); break;
    case Op::RootName:
    case Op::Select: selection(e); break;
    case Op::Index:
      operand(e.operand(0), precedenceOf(e.op));
      sequence("[", e.operands.drop_front(), "]");
      break;
    case Op::Call: call(e); break;
    case Op::List:
    case Op::EagerList: block("{}", e.operands.size(), [&](size_t index) { expr(e.operand(index)); }); break;
    case Op::Record:
    case Op::EagerRecord: record(e); break;
    case Op::Field:
      name(e.name);
      out_ += " = ";
      expr(e.operand(0));
      break;
    case Op::Parentheses: sequence("(", e.operands, ")"); break;
    case Op::For:
    case Op::Where: comprehension(e); break;
    case Op::Format:
    case Op::Shell:
    case Op::Hole: interpolation(e); break;
    default: operation(e); break;
    }
  }

  void value(Value v) {
    using enum Value::Kind;
    switch (v.kind()) {
    case Undefined: out_ += "undefined"; break;
    case Error: out_ += "error"; break;
    case Boolean:
    case Integer: appendScalar(out_, v); break;
    case Real: real(v.asReal()); break;
    case String: quoted(v.asString(), '"'); break;
    case AbsTime: out_ += fmt::format("absTime(\"{}\")", absTimeText(v)); break;
    case RelTime:
      out_ += exact_ ? fmt::format("relTime(\"{}\")", relTimeText(v.asReal()))
                     : fmt::format("relTime({})", v.asReal());
      break;
    case List:
    case Family: block("{}", v.asList().size(), [&](size_t index) { value(v.asList()[index]); }); break;
    case LazyList: expr(*v.asLazyList().list); break;
    case Ad: record(v.asAd().names(), v.asAd().values()); break;
    case Code:
    case Late: expr(*v.asExpr()); break;
    case Command: {
      std::string text;
      appendShellText(text, v);
      quoted(text, '"');
      break;
    }
    case Handle: out_ += "<declaration>"; break;
    }
  }

private:
  void sequence(llvm::StringRef open, llvm::ArrayRef<const Expr*> items, llvm::StringRef close) {
    out_ += open;
    llvm::interleave(items, [&](const Expr* item) { expr(*item); }, [&] { out_ += exact_ ? "," : ", "; });
    out_ += close;
  }

  /// A list or an ad of `size` parts, between the two `brackets`.
  void block(llvm::StringRef brackets, size_t size, llvm::function_ref<void(size_t)> part) {
    const bool isAd = brackets[0] == '[';
    const size_t step = isAd ? 4 : 3;
    auto startLine = [&](size_t steps) {
      out_ += indented_ ? '\n' + std::string(indent_ + steps * step, ' ') : "";
    };
    const llvm::StringRef padding = exact_ && !indented_ ? " " : "";
    const llvm::StringRef comma = exact_ ? "," : ", ";

    startLine(1);
    out_ += brackets[0];
    out_ += padding;
    indent_ += 2 * step;
    auto line = [&](size_t index) {
      startLine(0);
      part(index);
    };
    llvm::interleave(llvm::seq(size), line, [&] { out_ += isAd ? "; " : comma; });
    indent_ -= 2 * step;
    startLine(1);
    out_ += padding;
    out_ += brackets[1];
  }

  void call(const Expr& e) {
    if (const std::optional<Value> time = exact_ && isTimeLiteral(e) ? timeLiteralValue(e) : std::nullopt) {
      value(*time);
      return;
    }
    out_ += e.name.text();
    sequence("(", e.operands, ")");
  }

  void operand(const Expr& e, int leastPrecedence) {
    const bool bracket = precedenceOf(e.op) < leastPrecedence;
    out_ += bracket ? "(" : "";
    expr(e);
    out_ += bracket ? ")" : "";
  }

  void selection(const Expr& e) {
    if (e.op == Op::Select)
      operand(e.operand(0), precedenceOf(e.op));
    out_ += '.';
    if (exact_ && e.op == Op::Select)
      out_ += e.name.text();
    else
      name(e.name);
  }

  void operation(const Expr& e) {
    const int precedence = precedenceOf(e.op);
    if (isUnary(e.op)) {
      out_ += exact_ ? " " : "";
      out_ += spellingOf(e.op);
      operand(e.operand(0), precedence);
      return;
    }
    operand(e.operand(0), precedence == 0 ? 1 : precedence);
    if (e.op == Op::Scale) {
      out_ += " * ";
      value(e.literal);
    } else if (e.op == Op::Conditional) {
      out_ += " ? ";
      expr(e.operand(1));
      out_ += " : ";
      expr(e.operand(2));
    } else {
      out_ += fmt::format(" {} ", infixSpelling(e.op));
      operand(e.operand(1), precedence == 0 || e.op == Op::Elvis ? precedence : precedence + 1);
    }
  }

  llvm::StringRef infixSpelling(Op op) const {
    if (exact_ && (op == Op::Is || op == Op::Isnt))
      return op == Op::Is ? "is" : "isnt";
    return spellingOf(exact_ && op == Op::LooseElvis ? Op::Elvis : op);
  }

  void record(const Expr& e) {
    llvm::SmallVector<Value> values;
    for (const Expr* field : e.operands)
      values.push_back(Value::code(field->operands.front()));
    record(e.shape->names(), values);
  }

  void record(llvm::ArrayRef<Symbol> names, llvm::ArrayRef<Value> values) {
    auto order = llvm::to_vector(llvm::seq(names.size()));
    if (exact_)
      llvm::sort(order, [&](size_t a, size_t b) {
        return std::pair(names[a].text().size(), names[a].folded().text()) <
               std::pair(names[b].text().size(), names[b].folded().text());
      });
    block("[]", order.size(), [&](size_t position) {
      name(names[order[position]]);
      out_ += " = ";
      value(values[order[position]]);
    });
  }

  void comprehension(const Expr& first) {
    const Expr* yield = &first;
    while (yield->op != Op::EagerList)
      yield = yield->operands.back();
    out_ += '[';
    expr(yield->operand(0));
    for (const Expr* clause = &first; clause != yield; clause = clause->operands.back()) {
      out_ += clause->op == Op::For ? fmt::format(" for {} in ", clause->name) : " if ";
      expr(clause->operand(0));
    }
    out_ += ']';
  }

  void interpolation(const Expr& e) {
    out_ += e.op == Op::Shell ? "sh\"" : "f\"";
    const Expr* self = &e;
    for (const Expr* part : e.op == Op::Hole ? llvm::ArrayRef(self) : e.operands) {
      if (part->op == Op::Hole) {
        out_ += '{';
        operand(part->operand(0), 1);
        out_ += part->name ? fmt::format(":{}}}", part->name) : "}";
        continue;
      }
      for (const char c : part->literal.asString())
        out_ += c == '{' || c == '}' ? std::string(2, c) : printable({&c, 1});
    }
    out_ += '"';
  }

  void name(Symbol symbol) {
    const llvm::StringRef text = symbol.text();
    static constexpr llvm::StringRef Reserved[] = {"true", "false", "undefined", "error", "is", "isnt"};
    auto isWordCharacter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    if (!text.empty() && !llvm::isDigit(text.front()) && llvm::all_of(text, isWordCharacter) &&
        !llvm::is_contained(Reserved, symbol.folded().text()) &&
        !(exact_ && text.equals_insensitive("parent")))
      out_ += text;
    else
      quoted(text, '\'');
  }

  void real(double number) {
    if (std::isnan(number))
      out_ += "real(\"NaN\")";
    else if (std::isinf(number))
      out_ += number > 0 ? "real(\"INF\")" : "real(\"-INF\")";
    else if (exact_ && number != 0)
      out_ += fmt::format("{:.15E}", number);
    else if (const std::string text = fmt::to_string(number); text.find_first_of(".e") == std::string::npos)
      out_ += text + ".0";
    else
      out_ += text;
  }

  void quoted(llvm::StringRef text, char quote) {
    static constexpr llvm::StringRef Controls = "\a\b\f\n\r\t\v\\";
    static constexpr llvm::StringRef Letters = "abfnrtv\\";
    out_ += quote;
    for (const char c : text) {
      if (const size_t control = Controls.find(c); control != llvm::StringRef::npos)
        out_ += {'\\', Letters[control]};
      else if (c == quote)
        out_ += {'\\', c};
      else if (llvm::isPrint(c) || (!exact_ && !llvm::isASCII(c)))
        out_ += c;
      else
        out_ += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    out_ += quote;
  }

  bool exact_;
  bool indented_;
  size_t indent_ = 0;
  std::string out_;
};

} // namespace

std::string toText(const Expr& expr, PrintStyle style) {
  Printer printer(style);
  printer.expr(expr);
  return printer.take();
}

std::string toText(Value value, PrintStyle style) {
  Printer printer(style);
  printer.value(value);
  return printer.take();
}

} // namespace rsl
