#include "gc/g1/rebuild.h"

#include "gc/object/scan.h"

namespace tessera::gc {
namespace {

constexpr std::size_t kStepBytes = 16 * regions::kKiB;
constexpr std::size_t kPrefetchBytes = 2 * regions::kKiB;

}  // namespace

void RememberedSetRebuilder::add_region(Region& region) {
  if (region.is_humongous()) {
    const Ref object = Ref::at(region.bottom);
    if (!can_hold_refs(layout_of(object))) return;
    for (const Region& humongous_region : table_.get_humongous_regions(region))
      tasks_.push_back({humongous_region.get_used_range(), object, false});
    return;
  }
  std::byte* const tams = std::max(mark_bitmap_.get_top_at_mark_start(region), region.bottom);
  if (tams != region.bottom) tasks_.push_back({{region.bottom, tams}, {}, true});
  if (tams != region.top) tasks_.push_back({{tams, region.top}, Ref::at(tams), false});
}

bool RememberedSetRebuilder::run_step() {
  std::unique_lock guard(lock_);
  if (tasks_.empty()) return false;
  ScanTask task = tasks_.back();
  tasks_.pop_back();
  guard.unlock();
  const Block block{task.remaining_range.start,
                    std::min(task.remaining_range.start + kStepBytes, task.remaining_range.end)};
  scan_range(task, block);
  task.remaining_range.start = block.end;
  guard.lock();
  if (task.remaining_range) tasks_.push_back(task);
  return true;
}

void RememberedSetRebuilder::scan_range(ScanTask& task, Block block) {
  std::uintptr_t entries[kStepBytes / sizeof(Ref)];
  std::size_t entry_count = 0;
  const unsigned region_shift = table_.get_region_shift();
  const auto scan_object = [&](Ref object, const Layout& layout) __attribute__((always_inline)) {
    __builtin_prefetch(object.get_address() + kPrefetchBytes);
    task.last_object = object;
    for_each_slot_in_range(block, object, layout, [&](Slot slot) {
      // Branch-free, since whether a target is in a candidate is unpredictable.
      const Ref target = slot.load_raw();
      const std::uintptr_t slot_address = regions::to_uintptr(slot.address());
      const unsigned state_mask = (slot_address ^ regions::to_uintptr(target.get_address())) >> region_shift != 0
                                      ? regions::kHasRememberedSet
                                      : 0;
      entries[entry_count] = slot_address | regions::kHasRememberedSet;
      entry_count += (get_region_state(target) & state_mask) / regions::kHasRememberedSet;
    });
  };
  if (task.has_dead_objects) {
    if (task.last_object) scan_object(task.last_object, layout_of(task.last_object));
    // The next object comes from the bitmap and not from the size of this one, so their cache misses overlap.
    for (std::byte* cursor = mark_bitmap_.find_next_marked(block); cursor < block.end;
         cursor = mark_bitmap_.find_next_marked({cursor + kObjectAlignment, block.end})) {
      scan_object(Ref::at(cursor), layout_of(Ref::at(cursor)));
    }
  } else {
    for_each_object_in_range({task.last_object.get_address(), block.end}, scan_object);
  }
  if (entry_count != 0) remembered_sets_.add_buffered_slots({entries, entry_count});
}

}  // namespace tessera::gc
