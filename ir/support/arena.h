#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>

#include <memory>
#include <type_traits>
#include <utility>

namespace rsl {

/// Owns immutable objects that all die together. No destructor runs, so none may be needed.
class Arena {
public:
  template <typename T, typename... Args>
  T* make(Args&&... args) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocator_.Allocate<T>()) T{std::forward<Args>(args)...};
  }

  template <typename T>
  llvm::MutableArrayRef<T> array(size_t size, const T& value = T()) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (size == 0)
      return {};
    T* items = allocator_.Allocate<T>(size);
    std::uninitialized_fill_n(items, size, value);
    return {items, size};
  }

  template <typename Range>
  auto copy(const Range& items) {
    using T = typename Range::value_type;
    static_assert(std::is_trivially_destructible_v<T>);
    return items.empty() ? llvm::ArrayRef<T>() : llvm::ArrayRef<T>(llvm::ArrayRef<T>(items).copy(allocator_));
  }

  llvm::StringRef save(llvm::StringRef text) { return text.copy(allocator_); }

  size_t bytesUsed() const { return allocator_.getBytesAllocated(); }
  void reset() { allocator_.Reset(); }

private:
  llvm::BumpPtrAllocator allocator_;
};

} // namespace rsl
