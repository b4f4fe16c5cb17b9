#include "gc/cms/incremental_update.h"

#include "gc/object/scan.h"

namespace tessera::gc {
namespace {

// Marking has scanned the card since its last store, but young collections still need it.
constexpr std::uint8_t kPrecleanedCard = 2;

// The last marked object that starts in the block, or null.
Ref find_last_marked(const MarkBitmap& mark_bitmap, Block block) {
  for (std::byte* card = block.end; card > block.start;) {
    card -= regions::kCardBytes;
    const std::uint64_t word =
        __atomic_load_n(mark_bitmap.get_bits().get_word_address(Ref::at(card).bits), __ATOMIC_RELAXED);
    if (word != 0) return Ref::at(card + (std::bit_width(word) - 1) * kObjectAlignment);
  }
  return {};
}

}  // namespace

IncrementalUpdate::IncrementalUpdate(Pause& pause, CardRememberedSet& cards, const regions::CardTable& mod_union_table,
                                     unsigned worker_count, bool unloads_classes)
    : services_(pause.services),
      cards_(cards.table),
      mod_union_table_(mod_union_table),
      unloads_classes_(unloads_classes),
      marker_(services_, false) {
  pause.begin_phase("Mark Roots");
  for (const Region* region : select_regions(false, {RegionKind::kOld, RegionKind::kHumongousStart})) {
    services_.mark_bitmap.set_top_at_mark_start(*region, region->end);
  }
  scan_roots_and_young(worker_count);
}

std::vector<Region*> IncrementalUpdate::select_regions(bool is_young, std::initializer_list<RegionKind> kinds) const {
  std::vector<Region*> selected = services_.regions.snapshot(kinds);
  std::erase_if(selected, [&](const Region* region) { return region->has_state(regions::kYoung) != is_young; });
  return selected;
}

void IncrementalUpdate::scan_roots_and_young(unsigned worker_count) {
  marker_.enqueue_roots(!unloads_classes_);
  const auto young_regions =
      select_regions(true, {RegionKind::kEden, RegionKind::kSurvivor, RegionKind::kHumongousStart});
  services_.workers.for_each_item(worker_count, young_regions.size(), [&](unsigned worker, std::size_t index) {
    Region& region = *young_regions[index];
    const Block used_range =
        region.is_humongous() ? services_.regions.get_humongous_range(region) : region.get_used_range();
    // Only the header of a humongous object is parsable while it is being zeroed.
    const Block start_range{used_range.start, region.is_humongous() ? used_range.start + kHeaderBytes : used_range.end};
    for_each_object_in_range(start_range, [&](Ref object, const Layout& layout) {
      if (can_hold_refs(layout) || layout.mirror_slot != nullptr || layout.shape == Shape::kReference) {
        marker_.rescan_object(worker, object, used_range);
      }
    });
    marker_.flush_local_stack(worker);
  });
}

void IncrementalUpdate::rescan_card(unsigned worker, const Region& region, Block card) {
  const MarkBitmap& mark_bitmap = services_.mark_bitmap;
  const Ref preceding_object = region.is_humongous() ? Ref::at(region.humongous_start->bottom)
                                                     : find_last_marked(mark_bitmap, {region.bottom, card.start});
  if (preceding_object && mark_bitmap.get_bits().test_bit(preceding_object.bits))
    marker_.rescan_object(worker, preceding_object, card);
  if (region.is_humongous()) return;
  for (std::byte* cursor = mark_bitmap.find_next_marked(card); cursor < card.end;
       cursor = mark_bitmap.find_next_marked({cursor + kObjectAlignment, card.end})) {
    marker_.rescan_object(worker, Ref::at(cursor), card);
  }
}

void IncrementalUpdate::rescan_cards(unsigned worker, const Region& region) {
  cards_.for_each_dirty_card(region.get_used_range(), [&](std::uint8_t& card, Block card_range) {
    // The exchange is a fence: a store whose dirtying this overwrites is seen by the rescan.
    if (__atomic_exchange_n(&card, kPrecleanedCard, __ATOMIC_SEQ_CST) == regions::kDirtyCard)
      mod_union_table_.mark_dirty(card_range.start);
  });
  mod_union_table_.for_each_dirty_card(region.get_used_range(), [&](std::uint8_t& card, Block card_range) {
    card = regions::kCleanCard;
    rescan_card(worker, region, card_range);
  });
  marker_.flush_local_stack(worker);
}

void IncrementalUpdate::run_remark(Pause& pause, unsigned worker_count) {
  pause.event.worker_count = worker_count;
  pause.begin_phase("Rescan");
  scan_roots_and_young(worker_count);
  // A humongous object may have been marked while it was still being zeroed, before it had its class.
  for (const Region* region : select_regions(false, {RegionKind::kHumongousStart}))
    mod_union_table_.mark_dirty(region->bottom);
  const auto old_regions =
      select_regions(false, {RegionKind::kOld, RegionKind::kHumongousStart, RegionKind::kHumongousTail});
  services_.workers.for_each_item(worker_count, old_regions.size(), [&](unsigned worker, std::size_t index) {
    rescan_cards(worker, *old_regions[index]);
  });
  marker_.set_pause_worker_count(worker_count);
  marker_.drain_mark_stack();
  pause.verify_marking();
  pause.begin_phase("Reference Processing");
  process_references(services_.workers, services_.roots.pending_references, marker_, worker_count);
  pause.begin_phase("Class Unloading");
  marker_.sweep_roots_and_unload_classes();
}

}  // namespace tessera::gc
