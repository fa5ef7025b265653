#include "ir/expr/ad.h"

#include <llvm/Support/MathExtras.h>

namespace rsl {

const AdShape* AdShape::make(Arena& arena, llvm::ArrayRef<Symbol> names) {
  auto* shape = arena.make<AdShape>();
  shape->names_ = arena.copy(names);
  shape->buckets_ = arena.array<uint32_t>(llvm::NextPowerOf2(2 * names.size()), Empty);
  for (const auto [index, name] : llvm::enumerate(names)) {
    size_t at = shape->firstBucket(name);
    while (shape->buckets_[at] != Empty)
      at = (at + 1) & (shape->buckets_.size() - 1);
    shape->buckets_[at] = index;
  }
  return shape;
}

void AdBuilder::set(Symbol name, Value value) {
  setIfAbsent(name, value);
  values_[positions_.lookup(name.folded())] = value;
}

void AdBuilder::setIfAbsent(Symbol name, Value value) {
  if (positions_.try_emplace(name.folded(), names_.size()).second) {
    names_.push_back(name);
    values_.push_back(value);
  }
}

const Ad* AdBuilder::finish() {
  if (!lastShape_ || lastShape_->names() != llvm::ArrayRef(names_))
    lastShape_ = AdShape::make(arena_, names_);
  const Ad* ad = arena_.make<Ad>(lastShape_, arena_.copy(values_).data());
  names_.clear();
  values_.clear();
  positions_.clear();
  return ad;
}

} // namespace rsl
