// The part of `Translator` that reduces lists: literal ones, sets, their attributes, and comprehensions.
#include "ir/model/rewriting.h"
#include "planner/select/translator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace rsl::selection {
namespace {

/// An empty list gives an integer, and one real among the elements a real.
ValueType typeOfReduction(llvm::ArrayRef<const Measure*> items) {
  auto isInteger = [](const Measure* item) { return item->type == ValueType::Integer; };
  return llvm::all_of(items, isInteger) ? ValueType::Integer : ValueType::Number;
}

} // namespace

const Measure* Translator::average(const Expr& list) {
  const Measure* total = reduced(list, Reduction::Sum);
  const Measure* count = reduced(list, isStrict_ ? Reduction::CountAll : Reduction::CountValues);
  if (!total || !count)
    return nullptr;
  const Measure* mean = pool_.make(Measure::Kind::Quotient, ValueType::Real, {total, count});
  return pool_.make(Measure::Kind::Choose, ValueType::Number,
                    {count, mean, pool_.constant(0, ValueType::Integer)});
}

/// A set, or an attribute of one, as the comprehension that gives the same list; else null.
const Expr* Translator::asComprehension(const Expr& list) {
  if (model_.isSet(model_.findVar(list))) {
    const Symbol member("a member");
    return exprs_.make(Op::For, {&list, exprs_.make(Op::EagerList, exprs_.name(member))}, member);
  }
  const Expr* inner =
      list.op == Op::Select || list.op == Op::Scale ? asComprehension(list.operand(0)) : nullptr;
  if (!inner)
    return nullptr;
  const Expr* item = exprs_.withOperands(list, inner->operand(1).operands);
  return exprs_.withOperands(*inner, {inner->operands[0], exprs_.make(Op::EagerList, item)});
}

/// Null if the list has no form that is known here.
const Measure* Translator::reduced(const Expr& list, Reduction reduction) {
  if (const Expr* comprehension = asComprehension(list))
    return reduced(*comprehension, reduction);
  std::vector<const Measure*> items;
  if (list.op == Op::EagerList) {
    for (const Expr* item : list.operands)
      items.push_back(element(*item, reduction));
    return reducedItems(std::move(items), reduction);
  }
  if (list.op == Op::Where) {
    const Measure* test = measureOf(list.operand(0));
    const Measure* body = reduced(list.operand(1), reduction);
    if (!test->isNumeric() || !body)
      return nullptr;
    return pool_.make(Measure::Kind::Choose, typeOfReduction(body), {test, body, neutral(reduction)});
  }
  if (list.op != Op::For)
    return nullptr;

  auto listFor = [&](const Expr* item) {
    return substituted(list.operand(1), exprs_.name(list.name), item, exprs_);
  };
  const Expr& source = list.operand(0);
  if (source.op == Op::EagerList) {
    for (const Expr* item : source.operands)
      items.push_back(reduced(*listFor(item), reduction));
    return reducedItems(std::move(items), reduction);
  }
  const Expr* members = asComprehension(source);
  if (!members)
    return nullptr;
  return reducedOverSet(
      model_.findVar(members->operand(0)),
      [&](const Expr* cursor) {
        return listFor(
            substituted(members->operand(1).operand(0), exprs_.name(members->name), cursor, exprs_));
      },
      reduction);
}

const Measure* Translator::reducedItems(std::vector<const Measure*> items, Reduction reduction) {
  if (llvm::is_contained(items, nullptr))
    return nullptr;
  if (items.size() <= 1)
    return items.empty() ? neutral(reduction) : items.front();
  const bool areReal = llvm::all_of(items, [](const Measure* item) { return item->type == ValueType::Real; });
  const ValueType type = areReal ? ValueType::Real : typeOfReduction(items);
  if (const Measure::Kind fold = foldOf(reduction); fold != Measure::Kind::Sum)
    return pool_.make(fold, type, std::move(items));
  return pool_.sum(
      llvm::to_vector(llvm::map_range(items, [](const Measure* item) { return Weighted{item, 1}; })), type);
}

const Measure* Translator::reducedOverSet(Var set, llvm::function_ref<const Expr*(const Expr*)> listFor,
                                          Reduction reduction) {
  const Var cursor = model_.cursorOver(set, depth_);
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Measure* body = reduced(*listFor(&model_.variable(cursor)), reduction);
  if (!body)
    return nullptr;
  const Measure::Kind fold = foldOf(reduction);
  const bool isNeverEmpty = model_.choice(set).least > 0 && body->kind == Measure::Kind::Column;
  const ValueType type =
      isNeverEmpty && body->type == ValueType::Real ? ValueType::Real : typeOfReduction(body);
  if (fold == Measure::Kind::Sum && body->kind == Measure::Kind::Constant && !std::isnan(body->constant))
    return pool_.sum(
        {{pool_.make({.kind = Measure::Kind::Size, .type = ValueType::Integer, .var = set}), body->constant}},
        type);
  return pool_.make({.kind = Measure::Kind::Aggregate,
                     .type = type,
                     .operands = {body},
                     .var = set,
                     .cursor = cursor,
                     .fold = fold});
}

const Measure* Translator::element(const Expr& expr, Reduction reduction) {
  using enum Measure::Kind;
  if (reduction == Reduction::CountAll)
    return pool_.constant(1, ValueType::Integer);
  const Measure* item = measureOf(expr);
  if (!item->isNumeric())
    return nullptr;
  if (reduction == Reduction::CountValues)
    return pool_.make(HasValue, ValueType::Integer, {item});
  if (reduction == Reduction::All || reduction == Reduction::Any)
    return pool_.make(Degree, ValueType::Number, {item});
  // In a condition, as in a ClassAd, what is undefined is left out.
  if (isStrict_ || (item->kind == Column && item->span.isSure))
    return item;
  return pool_.make(OrElse, typeOfReduction(item), {item, neutral(reduction)});
}

const Measure* Translator::neutral(Reduction reduction) {
  if (reduction == Reduction::Min || reduction == Reduction::Max)
    return pool_.constant(reduction == Reduction::Min ? Unlimited : -Unlimited, ValueType::Integer);
  return pool_.constant(reduction == Reduction::All ? 1 : 0, ValueType::Integer);
}

Measure::Kind Translator::foldOf(Reduction reduction) {
  if (reduction == Reduction::Min || reduction == Reduction::All)
    return Measure::Kind::Least;
  return reduction == Reduction::Max || reduction == Reduction::Any ? Measure::Kind::Greatest
                                                                    : Measure::Kind::Sum;
}

} // namespace rsl::selection
