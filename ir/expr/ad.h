// Ads: records whose attribute names ignore case. Like ads share one shape, so an ad is little more
// than an array of values.
#pragma once

#include "ir/expr/scope.h"
#include "ir/support/arena.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace rsl {

/// Attribute names in order, with a hash table over them.
class AdShape {
public:
  /// No two of `names` may differ by case alone.
  static const AdShape* make(Arena& arena, llvm::ArrayRef<Symbol> names);

  llvm::ArrayRef<Symbol> names() const { return names_; }

  std::optional<uint32_t> find(Symbol name) const {
    for (size_t at = firstBucket(name);; at = (at + 1) & (buckets_.size() - 1)) {
      if (buckets_[at] == Empty)
        return std::nullopt;
      if (names_[buckets_[at]].sameIgnoringCase(name))
        return buckets_[at];
    }
  }

private:
  static constexpr uint32_t Empty = ~0U;
  size_t firstBucket(Symbol name) const {
    return llvm::DenseMapInfo<Symbol>::getHashValue(name.folded()) & (buckets_.size() - 1);
  }

  llvm::ArrayRef<Symbol> names_;
  llvm::MutableArrayRef<uint32_t> buckets_;
};

class Ad : public Scope {
public:
  /// `values` go with the shape's names. One of kind `Code` is evaluated in this ad when it is read.
  Ad(const AdShape* shape, const Value* values, const Scope* parent = nullptr)
      : Scope{Kind::Ad, parent}, shape_(shape), values_(values) {}

  const AdShape& shape() const { return *shape_; }
  llvm::ArrayRef<Symbol> names() const { return shape_->names(); }
  llvm::ArrayRef<Value> values() const { return {values_, size()}; }
  size_t size() const { return names().size(); }

  /// The attribute as it is stored, or null.
  const Value* find(Symbol name) const {
    const std::optional<uint32_t> index = shape_->find(name);
    return index ? values_ + *index : nullptr;
  }

private:
  const AdShape* shape_;
  const Value* values_;
};

/// The first ad along a chain of scopes, or null.
inline const Ad* innermostAd(const Scope* scope) {
  while (scope && scope->kind != Scope::Kind::Ad)
    scope = scope->parent;
  return static_cast<const Ad*>(scope);
}

/// Builds ads one after another. Successive ads with the same names share their shape.
class AdBuilder {
public:
  explicit AdBuilder(Arena& arena) : arena_(arena) {}

  /// Setting a name again keeps its first spelling and position.
  void set(Symbol name, Value value);
  void setIfAbsent(Symbol name, Value value);
  const Ad* finish();

private:
  Arena& arena_;
  llvm::SmallVector<Symbol> names_;
  llvm::SmallVector<Value> values_;
  llvm::DenseMap<Symbol, uint32_t> positions_;
  const AdShape* lastShape_ = nullptr;
};

} // namespace rsl
