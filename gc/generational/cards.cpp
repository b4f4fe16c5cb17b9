#include "gc/generational/cards.h"

#include <ranges>

#include "gc/object/scan.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kPrefetchCards = 4;
constexpr std::size_t kCacheLineBytes = 64;

bool must_remember(Ref target) { return (get_region_state(target) & regions::kYoung) != 0; }

class CardCheck final : public Collector::SlotCheck {
 public:
  explicit CardCheck(const regions::CardTable& table) : table_(table) {}

  const char* find_violation(Slot slot, Ref value) const override {
    const bool is_missing = must_remember(value) && table_.get_entry(slot.address()) == regions::kCleanCard;
    return is_missing ? "the target is young, but the field's card is clean" : nullptr;
  }

 private:
  const regions::CardTable& table_;
};

}  // namespace

CardRememberedSet::CardRememberedSet(TracingServices& services)
    : table(services.regions.get_heap_range()), object_starts(services.regions.get_heap_range()), services_(services) {}

RememberedSet CardRememberedSet::collect_dirty_slots(bool skip_unmarked, const regions::CardTable* mod_union_table) {
  RegionTable& region_table = services_.regions;
  auto old_regions = region_table.snapshot({RegionKind::kEden, RegionKind::kSurvivor, RegionKind::kOld,
                                            RegionKind::kHumongousStart, RegionKind::kHumongousTail});
  const auto is_young = [](const Region* region) { return region->has_state(regions::kYoung); };
  // These regions may be old by the end of the pause.
  for (const Region* region : old_regions | std::views::filter(is_young)) table.clear_cards(region->get_used_range());
  std::erase_if(old_regions, is_young);

  struct alignas(kCacheLineBytes) WorkerSlots {
    RememberedSet slots;
  };
  std::vector<WorkerSlots> worker_slots(
      services_.workers.compute_worker_count(old_regions.size() * region_table.get_region_bytes() / 16));
  services_.workers.for_each_item(worker_slots.size(), old_regions.size(), [&](unsigned worker, std::size_t index) {
    scan_region(*old_regions[index], skip_unmarked, mod_union_table, worker_slots[worker].slots);
  });
  RememberedSet slots;
  for (WorkerSlots& worker_result : worker_slots) slots.splice_from(worker_result.slots);
  return slots;
}

void CardRememberedSet::scan_region(const Region& region, bool skip_unmarked, const regions::CardTable* mod_union_table,
                                    RememberedSet& slots) {
  std::vector<Block> cards;
  table.for_each_dirty_card(region.get_used_range(), [&](std::uint8_t& card, Block card_range) {
    card = regions::kCleanCard;
    if (mod_union_table != nullptr) mod_union_table->mark_dirty(card_range.start);
    cards.push_back(card_range);
  });
  const regions::Epoch epoch = services_.regions.epoch();
  for (std::size_t index = 0; index < cards.size(); ++index) {
    if (index + kPrefetchCards < cards.size()) {
      const Block prefetch_card = cards[index + kPrefetchCards];
      for (std::byte* line = prefetch_card.start - kCacheLineBytes; line < prefetch_card.end; line += kCacheLineBytes)
        __builtin_prefetch(line);
    }
    const Block card = cards[index];
    const auto scan_object = [&](Ref object, const Layout& layout) {
      if (skip_unmarked && !services_.mark_bitmap.is_live(object)) return;
      for_each_slot_in_range(card, object, layout, [&](Slot slot) {
        if (must_remember(slot.load_raw())) slots.add({slot.address(), epoch});
      });
    };
    if (region.is_humongous()) {
      // Only the header is parsable: the object may not be zeroed yet, and the card may be stale from the region's last
      // use.
      const Ref object = Ref::at(region.humongous_start->bottom);
      scan_object(object, layout_of(object));
    } else {
      for_each_object_in_range({object_starts.find_covering_object(card.start).get_address(), card.end}, scan_object);
    }
  }
}

void CardRememberedSet::dirty_young_slots(const EvacuationResult& result) {
  result.young_slots.for_each_entry([&](RememberedSlot slot) { table.mark_dirty(slot.get_address()); });
}

void CardRememberedSet::clear_all_cards() {
  for (const Region& region : services_.regions.get_regions()) {
    if (region.kind != RegionKind::kFree) table.clear_cards(region.get_full_range());
  }
}

std::unique_ptr<Collector::SlotCheck> CardRememberedSet::make_slot_check() const {
  return std::make_unique<CardCheck>(table);
}

}  // namespace tessera::gc
