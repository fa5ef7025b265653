// Functions that choose what to evaluate and where, or that look at an expression instead of its value.
#include "ir/expr/builtins/arguments.h"
#include "ir/expr/builtins/pattern.h"
#include "ir/expr/printer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

namespace rsl {
namespace {

Value operandValue(const BuiltinCall& call, size_t index) {
  return call.evaluator.eval(call.expr.operand(index), call.scope);
}

bool isReference(const Expr& expr) {
  return expr.op == Op::Name || expr.op == Op::RootName || expr.op == Op::Select;
}

Value evalText(const BuiltinCall& call) {
  Evaluator& evaluator = call.evaluator;
  const Value argument = operandValue(call, 0);
  if (evaluator.containsLate(argument))
    return evaluator.defer(call.expr, argument, Dimension::unknown());
  const Value text = toString(call, argument);
  if (!text.isString())
    return errorFor(text);
  evaluator.charge(text.asString().size());
  const Expr* expr = evaluator.environment().parseClassAd(text.asString());
  if (!expr)
    return Value::error();
  // Like an attribute, it counts toward the depth at which a cycle is given up.
  const bool isInAd = call.scope && call.scope->kind == Scope::Kind::Ad;
  return isInAd ? evaluator.force(*innermostAd(call.scope), Value::code(expr))
                : evaluator.eval(*expr, call.scope);
}

Value unparse(const BuiltinCall& call) {
  const Expr& reference = call.expr.operand(0);
  if (!isReference(reference))
    return Value::error();
  const Ad* ad = innermostAd(call.scope);
  const Value* stored = ad && reference.op == Op::Name ? ad->find(reference.name) : nullptr;
  return newString(call, stored ? toText(*stored, PrintStyle::HTCondorIndented) : "");
}

/// Collects the names that an expression reads and its ad cannot supply. As in HTCondor, a cycle or a
/// selection from what is no ad leaves it with none.
class UnresolvedNames {
public:
  explicit UnresolvedNames(Evaluator& evaluator) : evaluator_(evaluator) {}

  bool walk(Value stored, const Ad& ad) {
    constexpr uint32_t MostDepth = 400;
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    if (depth_ > MostDepth)
      return false;
    if (stored.isAd())
      return llvm::all_of(stored.asAd().values(), [&](Value part) { return walk(part, ad); });
    return !stored.isCode() || walk(*stored.asExpr(), ad);
  }

  /// In the order of their full spellings, but without `TARGET.`.
  std::vector<llvm::StringRef> names() const {
    std::vector<llvm::StringRef> names;
    for (const auto& [key, name] : found_)
      names.emplace_back(name).consume_front_insensitive("target.");
    return names;
  }

private:
  bool walk(const Expr& expr, const Ad& ad) {
    if (finished_.contains({&expr, &ad}))
      return true;
    const bool succeeded =
        isReference(expr) ? walkReference(expr, ad)
                          : llvm::all_of(expr.operands, [&](const Expr* part) { return walk(*part, ad); });
    finished_.insert({&expr, &ad});
    return succeeded;
  }

  bool walkReference(const Expr& reference, const Ad& ad) {
    const Ad* start = reference.op == Op::RootName ? &evaluator_.rootOf(ad) : &ad;
    if (reference.op == Op::Select) {
      const Value base = evaluator_.recover(evaluator_.eval(reference.operand(0), &ad));
      if (base.isUndefined())
        return add(toText(reference, PrintStyle::HTCondor));
      if (!base.isAd())
        return false;
      start = &base.asAd();
    }
    const Binding binding = evaluator_.findFrom(*start, reference.name);
    return binding ? walk(binding.stored, *binding.holder) : add(reference.name.text());
  }

  bool add(llvm::StringRef name) {
    found_.try_emplace(name.lower(), name);
    return true;
  }

  Evaluator& evaluator_;
  std::map<std::string, std::string> found_;
  llvm::DenseSet<std::pair<const Expr*, const Ad*>> finished_;
  uint32_t depth_ = 0;
};

/// Their names; or, given a pattern, whether any of them matches it.
Value unresolved(const BuiltinCall& call) {
  Evaluator& evaluator = call.evaluator;
  if (!isReference(call.expr.operand(0)))
    return Value::error();
  const Binding binding = evaluator.find(call.expr.operand(0), call.scope);
  if (!binding)
    return Value::undefined();
  UnresolvedNames collector(evaluator);
  const auto names =
      collector.walk(binding.stored, *binding.holder) ? collector.names() : std::vector<llvm::StringRef>();
  if (call.size() == 1)
    return newString(call, llvm::join(names, ","));

  const Value source = evaluator.eval(call.expr.operand(1), binding.holder);
  if (!source.isString())
    return evaluator.abandon();
  Pattern* pattern = Pattern::compiled(source.asString(), "i");
  if (!pattern)
    return Value::error();
  return Value::boolean(llvm::any_of(
      names, [&](llvm::StringRef name) { return pattern->search(name, 0, PCRE2_NOTEMPTY) > 0; }));
}

/// The first operand, or the attribute that it names, evaluated inside each ad of the second.
Value inEachContext(const BuiltinCall& call) {
  Evaluator& evaluator = call.evaluator;
  Value code = Value::code(&call.expr.operand(0));
  // Looking the attribute up leaves HTCondor in the ad where the search ended, and it reads the list there.
  const Scope* scope = call.scope;
  if (const Ad* ad = innermostAd(scope); ad && isReference(*code.asExpr())) {
    const Binding binding = evaluator.find(*code.asExpr(), scope);
    scope = binding ? binding.holder : &evaluator.rootOf(*ad);
    code = binding ? binding.stored : code;
  }
  const Expr& listExpr = call.expr.operand(1);
  const Value list =
      evaluator.recover(evaluator.eval(listExpr, listExpr.op == Op::List ? call.scope : scope));
  if (evaluator.containsLate(list))
    return evaluator.defer(call.expr, {code, list}, Dimension::unknown());
  if (!list.isList())
    return undefinedOrError(list);

  llvm::SmallVector<Value> results;
  for (size_t index = 0; index < lengthOf(list); ++index) {
    const Value context = evaluator.recover(evaluator.element(list, index, scope));
    if (!context.isAd())
      results.push_back(undefinedOrError(context));
    else
      results.push_back(code.isCode() ? evaluator.evalInContext(*code.asExpr(), context.asAd()) : code);
  }
  return evaluator.makeList(results, call.expr);
}

Value countMatches(const BuiltinCall& call) {
  const Value results = inEachContext(call);
  if (!results.isList())
    return results.isUndefined() ? Value::integer(0) : results;
  return countValue(
      llvm::count_if(results.asList(), [](Value result) { return truthOf(result) == Truth::True; }));
}

} // namespace

llvm::ArrayRef<Builtin> controlBuiltins() {
  static constexpr Builtin Table[] = {
      {"ifThenElse", 3, 3, Arguments::Unevaluated,
       [](const BuiltinCall& call) { return call.evaluator.conditional(call.expr, call.scope); }},
      {"debug", 1, 1, Arguments::Unevaluated, [](const BuiltinCall& call) { return operandValue(call, 0); }},
      {"eval", 1, 1, Arguments::Unevaluated, evalText},
      {"unparse", 1, 1, Arguments::Unevaluated, unparse},
      {"unresolved", 1, 2, Arguments::Unevaluated, unresolved},
      {"evalInEachContext", 2, 2, Arguments::Unevaluated, inEachContext},
      {"countMatches", 2, 2, Arguments::Unevaluated, countMatches},
  };
  return Table;
}

} // namespace rsl
