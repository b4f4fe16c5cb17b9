// Zeroed native memory for class metadata or translated code, freed all at once. Not thread-safe.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace tessera::vm {

// The memory pool in which an arena's bytes are counted.
enum class ArenaKind : std::uint8_t { kMetadata, kTranslatedCode };

class Arena {
 public:
  explicit Arena(ArenaKind kind = ArenaKind::kMetadata) : kind_(kind) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate_bytes(std::size_t bytes);

  template <class T>
  std::span<T> make_array(std::size_t element_count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 8);
    if (element_count == 0) return {};
    T* items = static_cast<T*>(allocate_bytes(element_count * sizeof(T)));
    std::uninitialized_value_construct_n(items, element_count);
    return {items, element_count};
  }

  template <class T>
  T* make_object() {
    return make_array<T>(1).data();
  }

  template <class Range>
  auto copy_range(const Range& source) {
    auto items = make_array<typename Range::value_type>(source.size());
    std::copy(source.begin(), source.end(), items.begin());
    return items;
  }

  std::string_view copy_text(std::string_view text) { return {copy_range(text).data(), text.size()}; }

  // Calls `callback(argument)` when the arena is destroyed, before its memory is freed.
  void add_cleanup(void (*callback)(void*), void* argument);

  // Takes ownership of the chunks and cleanups of `other`, which must be of the same kind.
  void take_ownership(Arena& other);

  // Totals over all arenas of `kind`.
  static std::size_t get_total_used_bytes(ArenaKind kind = ArenaKind::kMetadata);
  static std::size_t get_total_committed_bytes(ArenaKind kind = ArenaKind::kMetadata);

 private:
  struct Chunk;
  struct Cleanup;
  std::byte* add_chunk(std::size_t bytes);

  const ArenaKind kind_;
  Chunk* chunks_ = nullptr;
  Cleanup* cleanups_ = nullptr;
  std::byte* top_ = nullptr;
  std::byte* end_ = nullptr;
  std::size_t used_bytes_ = 0;
  std::size_t committed_bytes_ = 0;
};

}  // namespace tessera::vm
