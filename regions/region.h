// One fixed-size region of the heap.
#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <cstdint>

#include "regions/address_states.h"
#include "regions/block.h"
#include "regions/remembered_set.h"

namespace tessera::regions {

enum class RegionKind : std::uint8_t { kFree, kEden, kSurvivor, kOld, kHumongousStart, kHumongousTail };
inline constexpr std::size_t kRegionKindCount = 6;

const char* get_region_kind_name(RegionKind kind);

// Only RegionTable changes `kind` and `top`, because it maintains totals of them.
struct Region : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
  std::byte* bottom = nullptr;
  std::byte* top = nullptr;  // [bottom, top) is in use
  std::byte* end = nullptr;
  Region* humongous_start = nullptr;  // of a humongous region: the region in which its object starts
  RememberedSet remembered_set;       // maintained while the state has kHasRememberedSet
  std::uint32_t index = 0;
  std::atomic<std::uint32_t> pin_count = 0;
  RegionKind kind = RegionKind::kFree;
  std::uint8_t age = 0;        // of a humongous object, in young pauses
  bool is_resident = false;    // backed by physical memory
  bool is_populating = false;  // a thread is pre-faulting it
  bool is_zeroed = true;       // memory not yet allocated to a mutator is zero

  Block get_used_range() const { return {bottom, top}; }
  Block get_full_range() const { return {bottom, end}; }
  bool is_young() const { return kind == RegionKind::kEden || kind == RegionKind::kSurvivor; }
  bool is_humongous() const { return kind == RegionKind::kHumongousStart || kind == RegionKind::kHumongousTail; }
  bool is_pinned() const { return pin_count.load(std::memory_order_relaxed) != 0; }

  std::uint8_t get_state() const { return get_address_state(bottom); }
  bool has_state(unsigned bits) const { return (get_state() & bits) != 0; }
  void set_state(unsigned state_bits) const {
    for (auto granule = to_uintptr(bottom) >> kGranuleShift; granule < to_uintptr(end) >> kGranuleShift; ++granule) {
      __atomic_store_n(&address_states[granule], state_bits, __ATOMIC_RELEASE);
    }
  }
  void add_state(unsigned bits) const { set_state(get_state() | bits); }
  void remove_state(unsigned bits) const { set_state(get_state() & ~bits); }
  void drop_remembered_set() {
    remove_state(kHasRememberedSet);
    remembered_set.clear();
  }
};

using RegionList = boost::intrusive::list<Region>;

}  // namespace tessera::regions
