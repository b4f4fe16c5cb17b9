#include "gc/g1/remembered_sets.h"

#include <algorithm>

namespace tessera::gc {
namespace {

using regions::kHasRememberedSet;
using regions::kYoung;

constexpr std::size_t kMaxHumongousSetSize = RememberedSet::Chunk::kCapacity;

Ref load_slot_value(RememberedSlot slot) { return Slot(static_cast<Ref*>(slot.get_address())).load_raw(); }

// An object's references to itself, and those within a region, are found by tracing.
bool is_intra_region(const RegionTable& table, const void* slot_address, const Region& target) {
  return target.get_full_range().contains(slot_address) ||
         (target.is_humongous() && table.get_region(slot_address).humongous_start == &target);
}

class RememberedSetCheck final : public Collector::SlotCheck {
 public:
  RememberedSetCheck(const RegionTable& table, const RememberedSet& young_set, const DirtyCardSet& dirty_cards,
                     bool are_sets_complete)
      : table_(table), dirty_cards_(dirty_cards), are_sets_complete_(are_sets_complete) {
    const auto add_entries = [&](const RememberedSet& set, const Region* owner) {
      set.for_each_entry([&](RememberedSlot slot) {
        if (table.is_slot_valid(slot)) entries_.emplace_back(slot.get_address(), owner);
      });
    };
    add_entries(young_set, nullptr);
    for (const Region& region : table.get_regions()) add_entries(region.remembered_set, &region);
    std::ranges::sort(entries_);
  }

  const char* find_violation(Slot slot, Ref value) const override {
    if (dirty_cards_.is_dirty(slot.address())) return nullptr;
    const auto has_entry = [&](const Region* owner) {
      return std::ranges::binary_search(entries_, Entry(slot.address(), owner));
    };
    if ((get_region_state(value) & kYoung) != 0)
      return has_entry(nullptr) ? nullptr : "the target is young, but the field is not in the young set";
    if ((get_region_state(value) & kHasRememberedSet) == 0) return nullptr;
    const Region& target = table_.get_region(value.get_address());
    if (is_intra_region(table_, slot.address(), target) || (!target.is_humongous() && !are_sets_complete_))
      return nullptr;
    return has_entry(&target) ? nullptr : "the field is not in the remembered set of the target's region";
  }

 private:
  using Entry = std::pair<const void*, const Region*>;

  const RegionTable& table_;
  const DirtyCardSet& dirty_cards_;
  const bool are_sets_complete_;
  std::vector<Entry> entries_;
};

}  // namespace

std::size_t RememberedSets::add_buffered_slots(std::span<const std::uintptr_t> entries) {
  const std::lock_guard guard(lock_);
  const regions::Epoch epoch = table_.epoch();
  for (const std::uintptr_t entry : entries) {
    const RememberedSlot slot(reinterpret_cast<void*>(entry & ~std::uintptr_t{kYoung | kHasRememberedSet}), epoch);
    if ((entry & kYoung) != 0) {
      young_set.add(slot);
    } else {
      add_to_region_set(slot);
    }
  }
  return young_set.size();
}

// Uses the slot's current value: any later store that needs an entry has enqueued its own.
[[gnu::always_inline]] inline void RememberedSets::add_to_region_set(RememberedSlot slot) {
  const Ref value = load_slot_value(slot);
  // An acquire load, because another thread may have just allocated this humongous region.
  if ((regions::get_address_state(value.get_address(), __ATOMIC_ACQUIRE) & kHasRememberedSet) == 0) return;
  Region& target = table_.get_region(value.get_address());
  if (is_intra_region(table_, slot.get_address(), target)) return;
  target.remembered_set.add_unless_repeated(slot);
  if (target.remembered_set.size() > (target.is_humongous() ? kMaxHumongousSetSize : size_limits_[target.index]))
    target.drop_remembered_set();
}

void RememberedSets::start_remembered_set(Region& region, std::size_t incoming_count) {
  region.add_state(kHasRememberedSet);
  size_limits_[region.index] = 2 * incoming_count + table_.get_region_bytes() / 256;
}

void RememberedSets::add_evacuation_slots(EvacuationResult& result) {
  young_set.splice_from(result.young_slots);
  result.old_target_slots.for_each_chunk([&](std::span<const RememberedSlot> slots) {
    for (const RememberedSlot slot : slots) __builtin_prefetch(slot.get_address());
    for (const RememberedSlot slot : slots) {
      if (table_.is_slot_valid(slot)) add_to_region_set(slot);
    }
  });
}

bool RememberedSets::is_referenced(Region& humongous_start) const {
  bool has_reference = false;
  humongous_start.remembered_set.for_each_entry([&](RememberedSlot slot) {
    has_reference =
        has_reference || (table_.is_slot_valid(slot) && load_slot_value(slot).get_address() == humongous_start.bottom);
  });
  if (!has_reference) humongous_start.remembered_set.clear();
  return has_reference;
}

std::unique_ptr<Collector::SlotCheck> RememberedSets::make_slot_check(const DirtyCardSet& dirty_cards,
                                                                      bool are_sets_complete) const {
  return std::make_unique<RememberedSetCheck>(table_, young_set, dirty_cards, are_sets_complete);
}

}  // namespace tessera::gc
