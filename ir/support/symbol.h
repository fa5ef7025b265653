#pragma once

#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/StringRef.h>

namespace rsl {

/// An identifier, interned once for the process, so that comparing two is comparing two words.
/// Safe to make and to read on any thread. Data (paths, task names) are strings, not symbols.
class Symbol {
public:
  Symbol() = default;
  explicit Symbol(llvm::StringRef text);

  llvm::StringRef text() const { return entry_ ? entry_->text : llvm::StringRef(); }
  /// The same name in lower case: the key of attributes and functions.
  Symbol folded() const { return Symbol(entry_->folded); }
  bool sameIgnoringCase(Symbol other) const { return entry_->folded == other.entry_->folded; }

  explicit operator bool() const { return entry_ != nullptr; }
  bool operator==(const Symbol&) const = default;

private:
  struct Entry {
    llvm::StringRef text;
    const Entry* folded = nullptr;
  };
  explicit Symbol(const Entry* entry) : entry_(entry) {}
  static const Entry* intern(llvm::StringRef text);

  const Entry* entry_ = nullptr;

  friend struct llvm::DenseMapInfo<Symbol>;
};

} // namespace rsl

template <>
struct llvm::DenseMapInfo<rsl::Symbol> {
  using Pointer = DenseMapInfo<const rsl::Symbol::Entry*>;
  static rsl::Symbol getEmptyKey() { return rsl::Symbol(Pointer::getEmptyKey()); }
  static rsl::Symbol getTombstoneKey() { return rsl::Symbol(Pointer::getTombstoneKey()); }
  static unsigned getHashValue(rsl::Symbol symbol) { return Pointer::getHashValue(symbol.entry_); }
  static bool isEqual(rsl::Symbol a, rsl::Symbol b) { return a == b; }
};
