// Typed 32-bit indexes, and the containers that they index.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <compare>
#include <cstdint>
#include <limits>
#include <vector>

namespace rsl {

/// An index that only fits vectors of its own `Tag`. The default is "none".
template <typename Tag>
class Id {
public:
  constexpr Id() = default;
  constexpr explicit Id(size_t index) : index_(static_cast<uint32_t>(index)) {}

  constexpr uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != None; }
  constexpr auto operator<=>(const Id&) const = default;

private:
  static constexpr uint32_t None = std::numeric_limits<uint32_t>::max();
  uint32_t index_ = None;
};

/// The first `count` ids, in order.
template <typename IdT>
auto idsBelow(size_t count) {
  return llvm::map_range(llvm::seq<size_t>(0, count), [](size_t index) { return IdT(index); });
}

/// A vector that is indexed by `IdT` alone.
template <typename IdT, typename T>
class IdVector {
public:
  IdVector() = default;
  explicit IdVector(size_t size, const T& value = T()) : items_(size, value) {}

  IdT add(T item) {
    items_.push_back(std::move(item));
    return IdT(items_.size() - 1);
  }
  decltype(auto) operator[](IdT id) { return items_[id.index()]; }
  decltype(auto) operator[](IdT id) const { return items_[id.index()]; }

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  void reserve(size_t size) { items_.reserve(size); }
  void resize(size_t size) { items_.resize(size); }
  auto ids() const { return idsBelow<IdT>(size()); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

private:
  std::vector<T> items_;
};

/// A list of `T` for each id, all in one allocation.
template <typename IdT, typename T>
class IdLists {
public:
  /// Sorts `items` into `count` lists by `keyOf`, and keeps their order within each.
  template <typename Range, typename KeyOf, typename ValueOf>
  static IdLists grouped(size_t count, const Range& items, KeyOf keyOf, ValueOf valueOf) {
    IdLists lists;
    lists.starts_.assign(count + 1, 0);
    for (const auto& item : items)
      ++lists.starts_[keyOf(item).index() + 1];
    for (size_t i = 0; i < count; ++i)
      lists.starts_[i + 1] += lists.starts_[i];
    lists.items_.resize(lists.starts_.back());
    std::vector<uint32_t> next = lists.starts_;
    for (const auto& item : items)
      lists.items_[next[keyOf(item).index()]++] = valueOf(item);
    return lists;
  }

  /// Adds the list of the next id.
  void add(llvm::ArrayRef<T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    starts_.push_back(static_cast<uint32_t>(items_.size()));
  }
  llvm::ArrayRef<T> operator[](IdT id) const {
    return {items_.data() + starts_[id.index()], items_.data() + starts_[id.index() + 1]};
  }
  llvm::MutableArrayRef<T> modifiable(IdT id) {
    return {items_.data() + starts_[id.index()], items_.data() + starts_[id.index() + 1]};
  }
  size_t size() const { return starts_.size() - 1; }
  llvm::ArrayRef<T> all() const { return items_; }

private:
  std::vector<uint32_t> starts_{0};
  std::vector<T> items_;
};

} // namespace rsl
