// Interned class-file text: each distinct Utf8 constant is stored once for all classes, outside the metaspaces.
//
// A Symbol is a 32-bit handle, and equal texts have equal handles. Interning takes a reference to the text; copying a
// handle does not. The text never moves, and is valid until its last reference is released.
#pragma once

#include <cstddef>
#include <cstdint>
#include <format>
#include <span>
#include <string_view>

#include "base/mutex.h"

namespace tessera::vm {

inline std::uint32_t hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }

class Symbol {
 public:
  Symbol() = default;  // the empty text
  explicit Symbol(std::uint32_t id) : id_(id) {}

  std::uint32_t get_id() const { return id_; }
  std::uint32_t get_hash() const { return get_record().hash; }  // hash_text of a text that is not empty

  operator std::string_view() const { return {data(), size()}; }
  const char* data() const { return reinterpret_cast<const char*>(&get_record() + 1); }
  std::size_t size() const { return get_record().length; }
  bool empty() const { return id_ == 0; }
  const char* begin() const { return data(); }
  const char* end() const { return data() + size(); }
  char operator[](std::size_t index) const { return data()[index]; }
  bool starts_with(auto prefix) const { return std::string_view(*this).starts_with(prefix); }
  bool ends_with(auto suffix) const { return std::string_view(*this).ends_with(suffix); }
  std::string_view substr(std::size_t start, std::size_t count = std::string_view::npos) const {
    return std::string_view(*this).substr(start, count);
  }

  bool operator==(const Symbol&) const = default;
  bool operator==(std::string_view text) const { return std::string_view(*this) == text; }

 private:
  friend class SymbolTable;

  // The text follows its record.
  struct Record {
    std::uint32_t next_id;  // in the hash bucket or the free list
    std::uint32_t hash;
    std::uint16_t reference_count;  // saturates at UINT16_MAX, which makes the symbol permanent
    std::uint16_t length;
  };

  // An id is a chunk index followed by the record's offset in that chunk, in units of the record's alignment.
  static constexpr unsigned kOffsetBitCount = 18;
  static constexpr unsigned kMaxChunkCount = 4096;
  static void* chunks_[kMaxChunkCount];

  Record& get_record() const {
    std::size_t offset = (id_ & ((1U << kOffsetBitCount) - 1)) * alignof(Record);
    return *reinterpret_cast<Record*>(static_cast<std::byte*>(chunks_[id_ >> kOffsetBitCount]) + offset);
  }

  std::uint32_t id_ = 0;
};

// Exclusive access to the table of symbols, for the lifetime of this object. Its holder must not reach a safepoint.
class SymbolTable {
 public:
  SymbolTable();

  // `text` has at most UINT16_MAX bytes.
  Symbol intern_text(std::string_view text) { return intern_text(text, hash_text(text)); }
  // Interns each text into the corresponding element of `symbols`, and overlaps the cache misses of the lookups.
  void intern_texts(std::span<const std::string_view> texts, std::span<Symbol> symbols);
  void release_symbol(Symbol symbol);

  // The bytes of all live symbols, with their records.
  std::size_t get_used_bytes() const;

 private:
  static std::size_t get_allocation_size(std::size_t length);
  Symbol intern_text(std::string_view text, std::uint32_t hash);
  Symbol allocate_record(std::size_t bytes);
  void grow_buckets();

  std::lock_guard<base::Mutex<base::LockRank::kSymbolTable>> guard_;
};

}  // namespace tessera::vm

template <>
struct std::formatter<tessera::vm::Symbol> : std::formatter<std::string_view> {};
