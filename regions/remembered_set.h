// A remembered set: the addresses of the slots, outside some regions, that may point into them.
//
// An entry is not removed when the region that contains its slot is freed. Instead it records the epoch in which it was
// added, and RegionTable::is_slot_valid tells whether the region has been freed since. A set may hold duplicates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "base/assert.h"
#include "regions/block.h"

namespace tessera::regions {

using Epoch = std::uint32_t;

class RememberedSlot {
 public:
  static constexpr Epoch kEpochLimit = Epoch{1} << 31;

  RememberedSlot() = default;
  // `address` is 4-byte aligned and below kAddressLimit.
  RememberedSlot(const void* address, Epoch epoch)
      : bits_(to_uintptr(address) >> 2 | std::uint64_t{epoch} << kAddressBits) {
    TESSERA_ASSERT(to_uintptr(address) % 4 == 0 && to_uintptr(address) >> 2 >> kAddressBits == 0 &&
                   epoch < kEpochLimit);
  }

  void* get_address() const { return reinterpret_cast<void*>((bits_ & ((std::uint64_t{1} << kAddressBits) - 1)) << 2); }
  bool operator==(const RememberedSlot&) const = default;
  Epoch get_epoch() const { return bits_ >> kAddressBits; }

 private:
  static constexpr unsigned kAddressBits = 33;
  std::uint64_t bits_;
};

// Not thread-safe. Its chunks come from a pool, so that pauses neither call malloc nor copy to grow.
class RememberedSet {
 public:
  struct Chunk {
    static constexpr std::size_t kCapacity = 254;
    Chunk* next;
    std::size_t slot_count;
    RememberedSlot slots[kCapacity];
  };

  RememberedSet() = default;
  RememberedSet(RememberedSet&& other) noexcept { splice_from(other); }
  RememberedSet& operator=(RememberedSet&& other) = delete;
  ~RememberedSet() { clear(); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void add(RememberedSlot slot) {
    if (first_chunk_ == nullptr || first_chunk_->slot_count == Chunk::kCapacity) add_chunk();
    first_chunk_->slots[first_chunk_->slot_count++] = slot;
    ++size_;
  }
  // Skips `slot` if it equals the previous argument, as for a store in a loop.
  void add_unless_repeated(RememberedSlot slot) {
    if (std::exchange(last_added_, slot) != slot || empty()) add(slot);
  }

  // Both take constant time.
  void splice_from(RememberedSet& other);
  void clear();

  template <class Visit>
  void for_each_chunk(Visit&& visit) const {
    for (const Chunk* chunk = first_chunk_; chunk != nullptr; chunk = chunk->next) {
      visit(std::span<const RememberedSlot>(chunk->slots, chunk->slot_count));
    }
  }
  template <class Visit>
  void for_each_entry(Visit&& visit) const {
    for_each_chunk([&](std::span<const RememberedSlot> slots) {
      for (const RememberedSlot slot : slots) visit(slot);
    });
  }

  // The peak memory usage of all sets together.
  static std::size_t get_peak_bytes();

 private:
  void add_chunk();

  Chunk* first_chunk_ = nullptr;
  Chunk* last_chunk_ = nullptr;
  std::size_t size_ = 0;
  RememberedSlot last_added_{};
};

}  // namespace tessera::regions
