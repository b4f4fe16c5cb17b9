// No header is overwritten. One word of the mark bitmap covers one card; phase 2 sets the bit of every live word of the
// objects that start in the card, and records the destination of the first of them. An object's new address is that
// destination plus the set bits before it, so references are adjusted and objects moved in a single pass.
//
// Regions are partitioned round-robin into one compaction queue per worker, and objects slide only within their queue.
#include "gc/compact/compaction.h"

#include <algorithm>
#include <cstring>

#include "gc/mark/marker.h"
#include "gc/object/scan.h"
#include "gc/roots/root_tasks.h"

namespace tessera::gc {
namespace {

using regions::Bitmap;
using regions::kCardBytes;

static_assert(Bitmap::kWordBits * kObjectAlignment == kCardBytes);

// A region with at least this live percentage is not compacted, because too little space would be reclaimed.
constexpr std::size_t kDensePercent = 97;

class Compaction {
 public:
  Compaction(Pause& pause, const CompactionPlan& plan)
      : pause_(pause),
        services_(pause.services),
        table_(services_.regions),
        mark_bitmap_(services_.mark_bitmap),
        plan_(plan),
        card_destinations_(services_.compaction_destinations),
        region_destinations_(table_.get_regions().size()) {}

  Region* run_phases() {
    pause_.begin_phase("Phase 1: Mark live objects");
    mark_live_objects();
    pause_.begin_phase("Phase 2: Compute new object addresses");
    services_.workers.for_each_item(plan_.workers, queues_.size(), [&](unsigned, std::size_t queue_index) {
      compute_destinations(queues_[queue_index]);
    });
    pause_.begin_phase("Phase 3: Adjust pointers and move objects");
    RootTasks roots(services_.roots, {.include_weak_in_marking = true, .include_weak = true});
    services_.workers.for_each_item(plan_.workers, queues_.size() + in_place_regions_.size(),
                                    [&](unsigned, std::size_t item_index) {
                                      if (item_index >= queues_.size())
                                        return adjust_in_place(*in_place_regions_[item_index - queues_.size()]);
                                      roots.visit_roots([&](Slot slot) { adjust_slot(slot); });
                                      for (const Region* region : queues_[item_index]) compact_region(*region);
                                    });
    pause_.begin_phase("Phase 4: Free regions");
    return rebuild_regions();
  }

 private:
  using CompactionQueue = std::vector<Region*>;

  struct RegionDestination {
    std::byte* top = nullptr;           // after compaction, for a non-humongous region that is queued or stays in place
    std::size_t humongous_bytes = 0;    // of an object that will start here
    bool has_moving_humongous = false;  // a humongous object that starts here will move
  };

  void mark_live_objects() {
    mark_bitmap_.reset_all_regions();
    for (Region& region : table_.get_regions()) {
      if (region.kind == RegionKind::kFree || region.kind == RegionKind::kHumongousTail) continue;
      region.drop_remembered_set();
      mark_bitmap_.set_top_at_mark_start(region, region.top);
    }
    Marker marker(services_, plan_.last_resort);
    marker.set_pause_worker_count(plan_.workers);
    marker.enqueue_roots();
    marker.drain_mark_stack();
    pause_.verify_marking();
    process_references(services_.workers, services_.roots.pending_references, marker, plan_.workers);
    marker.sweep_roots_and_unload_classes();
    partition_regions(marker);
  }

  void partition_regions(const Marker& marker) {
    // Each queue ends in a partly filled region, so a small heap gets few queues.
    const std::size_t max_queue_count = std::max<std::size_t>(table_.taken_bytes() / table_.get_region_bytes() / 32, 1);
    queues_.resize(plan_.last_resort ? 1 : std::min<std::size_t>(plan_.workers, max_queue_count));
    std::size_t assigned_count = 0;
    for (Region& region : table_.get_regions()) {
      const std::size_t live_bytes = marker.count_live_bytes(region);
      if (region.kind == RegionKind::kHumongousTail) continue;
      if (region.kind != RegionKind::kFree && live_bytes == 0) table_.release_region(region);
      const bool is_dense = region.is_humongous() || live_bytes * 100 >= table_.get_region_bytes() * kDensePercent;
      if (live_bytes != 0 && (region.is_pinned() || (is_dense && !plan_.last_resort))) {
        in_place_regions_.push_back(&region);
        continue;
      }
      if (region.is_humongous()) {
        region_destinations_[region.index].has_moving_humongous = true;
        humongous_sizes_.push_back(table_.get_humongous_range(region).size());
        for (Region& humongous_region : table_.get_humongous_regions(region)) {
          table_.set_region_kind(humongous_region, RegionKind::kOld);
          if (&humongous_region != &region)
            table_.set_top(humongous_region, humongous_region.bottom);  // so that releasing it poisons nothing
        }
      }
      if (live_bytes != 0) region.add_state(regions::kInCollectionSet);
      region_destinations_[region.index].top = region.bottom;
      queues_[assigned_count++ % queues_.size()].push_back(&region);
    }
  }

  void compute_destinations(const CompactionQueue& queue) {
    auto next_target = queue.begin();
    Region* target = nullptr;
    auto humongous_size = humongous_sizes_.begin();
    for (const Region* source : queue) {
      if (!source->has_state(regions::kInCollectionSet)) continue;
      if (region_destinations_[source->index].has_moving_humongous) {
        compute_humongous_destination(*source, *humongous_size++, next_target);
        continue;
      }
      for (std::byte* cursor = mark_bitmap_.find_next_marked(source->get_used_range()); cursor < source->top;) {
        const Ref first_object = Ref::at(cursor);
        const std::size_t bytes = mark_live_words_in_card(cursor);
        if (target == nullptr || region_destinations_[target->index].top + bytes > target->end) target = *next_target++;
        std::byte*& top = region_destinations_[target->index].top;
        card_destinations_.get_entry(first_object.get_address()) = Ref::at(std::exchange(top, top + bytes));
        cursor = mark_bitmap_.find_next_marked({cursor, source->top});
      }
    }
  }

  // Sets the bits of all words of the live objects that start in the card of `cursor`, and returns their total size.
  // `cursor` points to the first of these objects, and is advanced past the last.
  std::size_t mark_live_words_in_card(std::byte*& cursor) {
    const Ref first_object = Ref::at(cursor);
    const std::uint32_t card = first_object.bits & ~(Bitmap::kWordBits - 1);
    std::uint64_t& word = *mark_bitmap_.get_bits().get_word_address(first_object.bits);
    std::size_t bytes = 0;
    for (std::uint64_t start_bits = word; start_bits != 0; start_bits &= start_bits - 1) {
      const unsigned offset = std::countr_zero(start_bits);
      const Ref object{card + offset};
      const std::size_t size = get_object_bytes(object);
      const std::size_t word_count = size >> kRefShift;
      word |= (word_count < Bitmap::kWordBits ? (std::uint64_t{1} << word_count) - 1 : ~std::uint64_t{0}) << offset;
      bytes += size;
      cursor = object.get_address() + size;
    }
    return bytes;
  }

  // Chooses the first unused run of contiguous regions that holds `bytes`. At worst, that is the object's current one.
  void compute_humongous_destination(const Region& source, std::size_t bytes,
                                     CompactionQueue::const_iterator& next_target) {
    const std::ptrdiff_t region_count = regions::divide_round_up(bytes, table_.get_region_bytes());
    while (next_target[region_count - 1] - next_target[0] != region_count - 1) ++next_target;
    card_destinations_.get_entry(source.bottom) = Ref::at(next_target[0]->bottom);
    region_destinations_[next_target[0]->index].humongous_bytes = bytes;
    next_target += region_count;
  }

  Ref get_forwardee(Ref object) const {
    const std::uint64_t preceding_bits =
        *mark_bitmap_.get_bits().get_word_address(object.bits) & (Bitmap::get_bit_mask(object.bits) - 1);
    return {card_destinations_.get_entry(object.get_address()).bits + std::popcount(preceding_bits)};
  }

  void adjust_slot(Slot slot) const {
    if (const Ref object = slot.load_raw(); (get_region_state(object) & regions::kInCollectionSet) != 0) {
      slot.store_raw(get_forwardee(object));
    }
  }

  // Adjusts the references in each live object of `region`, and then calls `visit` with the object's address range.
  template <class Visit>
  void adjust_live_objects(const Region& region, Visit&& visit) const {
    for (std::byte* cursor = mark_bitmap_.find_next_marked(region.get_used_range()); cursor < region.top;) {
      const Ref object = Ref::at(cursor);
      const Layout& layout = layout_of(object);
      const Block object_range{cursor, cursor + get_object_bytes(object, layout)};
      __builtin_prefetch(cursor + 4 * kCardBytes);
      for_each_slot(object, layout, [&](Slot slot) { adjust_slot(slot); });
      visit(object_range);
      cursor = mark_bitmap_.find_next_marked({object_range.end, region.top});
    }
  }

  void compact_region(const Region& region) {
    if (!region.has_state(regions::kInCollectionSet)) return;
    const RegionDestination& destination = region_destinations_[region.index];
    adjust_live_objects(region, [&](Block object) {
      std::byte* const new_address = get_forwardee(Ref::at(object.start)).get_address();
      TESSERA_ASSERT(new_address <= object.start);
      if (new_address != object.start) std::memmove(new_address, object.start, object.size());
      if (plan_.object_starts != nullptr && !destination.has_moving_humongous)
        plan_.object_starts->record_object({new_address, new_address + object.size()});
    });
  }

  void adjust_in_place(const Region& region) {
    if (region.is_humongous()) return adjust_live_objects(region, [](Block) {});
    std::byte* end = region.bottom;
    adjust_live_objects(region, [&](Block object) {
      write_and_record_filler({std::exchange(end, object.end), object.start}, plan_.object_starts);
      if (plan_.object_starts != nullptr) plan_.object_starts->record_object(object);
    });
    region_destinations_[region.index].top = end;
  }

  Region* rebuild_regions() {
    Region* emptiest_region = nullptr;
    for (Region& region : table_.get_regions()) {
      const RegionDestination& destination = region_destinations_[region.index];
      if (destination.humongous_bytes != 0) table_.make_humongous(region, destination.humongous_bytes);
      if (region.is_humongous()) continue;
      if (destination.top != region.bottom) {
        table_.set_region_kind(region, RegionKind::kOld);
        table_.set_top(region, destination.top);
        if (emptiest_region == nullptr || region.get_used_range().size() < emptiest_region->get_used_range().size())
          emptiest_region = &region;
      } else if (region.kind != RegionKind::kFree) {
        table_.release_region(region);
      }
    }
    mark_bitmap_.reset_all_regions();
    card_destinations_.discard_contents();
    table_.reset_epochs();
    services_.roots.update_recent(false);
    if (recycle_class_ids()) services_.roots.host.invalidate_class_id_caches();
    return emptiest_region;
  }

  Pause& pause_;
  TracingServices& services_;
  RegionTable& table_;
  MarkBitmap& mark_bitmap_;
  const CompactionPlan& plan_;
  regions::PerCard<Ref>& card_destinations_;
  std::vector<RegionDestination> region_destinations_;
  std::vector<CompactionQueue> queues_;
  std::vector<Region*> in_place_regions_;
  std::vector<std::size_t> humongous_sizes_;  // of the objects that move, in address order
};

}  // namespace

Region* compact_heap(Pause& pause, const CompactionPlan& plan) {
  pause.event.worker_count = plan.workers;
  return Compaction(pause, plan).run_phases();
}

}  // namespace tessera::gc
