// One AddressState byte for each 256 KB granule of the first 32 GB of the address space, read by barriers and
// collectors. The granule size is independent of the region size, so a lookup is one constant shift and a load.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::regions {

inline constexpr std::uintptr_t kAddressLimit = std::uintptr_t{1} << 35;
inline constexpr unsigned kGranuleShift = 18;
inline constexpr std::size_t kMinRegionBytes = std::size_t{1} << kGranuleShift;
inline constexpr unsigned kCardShift = 9;
inline constexpr std::uint8_t kDirtyCard = 1;

enum AddressState : std::uint8_t {
  kYoung = 1U << 0,             // eden or survivor
  kHasRememberedSet = 1U << 1,  // old or humongous, with a remembered set
  kInCollectionSet = 1U << 2,   // in the collection set of the running pause
  kReclaimCandidate = 1U << 3,  // a humongous object that the current pause frees unless it is referenced
  kPinned = 1U << 4,            // in the collection set, but its objects must not move
};

// Zero outside the heap, and so for null.
[[gnu::visibility("hidden")]] extern std::uint8_t address_states[kAddressLimit >> kGranuleShift];

inline std::uint8_t get_address_state(const void* address, int memory_order = __ATOMIC_RELAXED) {
  return __atomic_load_n(&address_states[reinterpret_cast<std::uintptr_t>(address) >> kGranuleShift], memory_order);
}

inline bool is_young_address(const void* address) { return (get_address_state(address) & kYoung) != 0; }

}  // namespace tessera::regions
