// The expressions of a request as the search sees them: numbers that can be estimated for a partial binding.
// An estimate may be too wide, never too narrow. What it lets through, the plain evaluator judges.
#pragma once

#include "ir/model/request.h"
#include "planner/select/interval.h"

#include <deque>

namespace rsl::selection {

/// A choice by its position; after those, the variables of comprehensions over sets.
using Var = uint32_t;
constexpr uint32_t None = ~0U;

enum class ValueType : uint8_t {
  Integer,
  Real,
  /// Either of those.
  Number,
  /// Strings or offers, as codes that only `==` and `!=` may look at.
  Text,
  Offer,
  Other,
};

enum class PathMeasure : uint8_t { Latency, Hops, Bandwidth };

struct Measure {
  enum class Kind : uint8_t {
    Constant,
    /// A value for each candidate of `var`.
    Column,
    /// What the effects of `earlier` places leave of the column that is its operand.
    Remaining,
    /// `path` between `ends`, along `connection` or else the default route.
    Network,
    /// `expr`, which is unknown until all that it reads is bound.
    Opaque,
    /// Whether the policies of what `var` takes hold, for those that read other choices.
    Policy,
    /// The number of members of `var`.
    Size,
    /// The `fold` of its operand, with `cursor` at each member of `var`.
    Aggregate,

    /// `constant`, plus the operands times their `weights`.
    Sum,
    Product,
    Quotient,
    Least,
    Greatest,
    /// `function` of its operand and `constant`.
    Monotone,
    Compare,
    Not,
    And,
    Or,
    Choose,
    /// The first operand, or if that has no value the second.
    OrElse,
    /// 1 if its operand has a value, else 0.
    HasValue,
    /// 1 for true, 0 for false and a half for neither, so that `all` is a minimum; and the way back.
    Degree,
    FromDegree,
    /// No value in place of an infinite one, which is what an extreme of nothing gives.
    Finite,
  };
  struct End {
    Var var = None;
    ZoneId zone = {};
  };

  Kind kind = Kind::Constant;
  ValueType type = ValueType::Number;
  std::vector<const Measure*> operands = {};
  std::vector<double> weights = {};
  double constant = 0;
  Var var = None;
  Var cursor = None;
  /// `Sum`, `Least` or `Greatest`.
  Kind fold = Kind::Sum;
  Op comparison = Op::Literal;
  double (*function)(double, double) = nullptr;
  /// NaN where there is no value.
  std::vector<double> column = {};
  /// Each place, and what it adds; NaN if that is not one known amount.
  std::vector<std::pair<Var, double>> earlier = {};
  PathMeasure path = PathMeasure::Latency;
  std::array<End, 2> ends = {};
  uint32_t connection = None;
  const Expr* expr = nullptr;
  bool isStrict = false;

  // The pool fills in the rest.
  uint32_t id = 0;
  /// The variables that it reads, ascending.
  llvm::SmallVector<Var, 2> scope = {};
  /// Of a column: all its values.
  Interval span = {};

  bool isNumeric() const { return type <= ValueType::Number; }
  bool reads(Var other) const { return std::ranges::binary_search(scope, other); }
  const Measure& operand(size_t index = 0) const { return *operands[index]; }
  /// Of an aggregate over a column: that column; else null.
  const Measure* foldedColumn() const {
    return kind == Kind::Aggregate && operand().kind == Kind::Column && operand().var == cursor ? operands[0]
                                                                                                : nullptr;
  }
};

/// The value of a measure of one of the kinds from `Sum` on, given those of its operands.
Interval applyMeasure(const Measure& measure, llvm::ArrayRef<Interval> operands);

struct Weighted {
  const Measure* measure;
  double weight;
};

/// Makes and owns measures. What depends on just one variable becomes a column, so that the terms of a sum
/// are not bounded as if each could have a candidate of its own.
class MeasurePool {
public:
  const Measure* make(Measure draft);
  const Measure* make(Measure::Kind kind, ValueType type, std::vector<const Measure*> operands) {
    return make({.kind = kind, .type = type, .operands = std::move(operands)});
  }
  const Measure* constant(double value, ValueType type = ValueType::Real) {
    return make({.type = type, .constant = value});
  }
  const Measure* sum(llvm::ArrayRef<Weighted> terms, ValueType type, double constant = 0);

  size_t size() const { return measures_.size(); }

private:
  const Measure* keep(Measure draft);
  const Measure* mergedWith(Weighted first, Weighted second);

  std::deque<Measure> measures_;
};

/// Each measure that `roots` are made of, once, after its operands.
std::vector<const Measure*> partsOf(llvm::ArrayRef<const Measure*> roots);

} // namespace rsl::selection
