// Semispace: the worked example of docs/writing-a-collector.md. Objects are allocated in one half of the heap, and a
// collection copies all that is live into the other half. Every pause traces everything, so it needs no barrier.
#include "gc/compact/compaction.h"
#include "gc/evacuate/evacuation.h"
#include "gc/events/json_writer.h"
#include "gc/object/scan.h"

namespace tessera::gc {
namespace {

BoolFlag use_semispace("UseSemispaceGC", false, "Copy all live objects from one half of the heap to the other");
IntFlag space_percent("SemispacePercent", 50, {1, 50}, "The share of the heap that is filled between collections",
                      {.collectors = "Semispace"});

class Semispace final : public Collector {
 public:
  explicit Semispace(HeapParts& parts) : Collector(parts), space_(parts.regions, RegionKind::kEden) {
    reset_allocator();
  }

  Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) override {
    return space_.allocate(min_bytes, requested_bytes);
  }

  Sizing sizing() const override {
    return {.eden = get_semispace_bytes(), .max = {static_cast<std::int64_t>(get_semispace_bytes()), -1, -1}};
  }

  Effort collect(const Request& request) override {
    // Only marking frees humongous objects and unloads classes, so a higher effort runs the shared compaction.
    const bool is_copied = request.effort == Effort::kYoung && evacuate_live_objects(request.cause);
    if (!is_copied) {
      Pause pause(parts_, PauseKind::kFull, request.cause);
      compact_heap(pause, {.last_resort = request.effort == Effort::kLastResort, .workers = parts_.workers.count()});
    }
    reset_allocator();
    return is_copied ? Effort::kYoung : std::max(request.effort, Effort::kFull);
  }

 private:
  std::size_t get_semispace_bytes() const { return parts_.regions.max_bytes() / 100 * *space_percent; }

  // Returns false on evacuation failure, or if the survivors fill 90% of a semispace.
  bool evacuate_live_objects(Cause cause) {
    Pause pause(parts_, PauseKind::kYoung, cause);
    RememberedSet slots = collect_humongous_slots();
    BumpAllocator to_space(parts_.regions, RegionKind::kOld);
    const EvacuationResult result =
        evacuate(pause, {.regions = parts_.regions.snapshot({RegionKind::kEden, RegionKind::kOld}),
                         .slots = slots,
                         .survivors = to_space,
                         .old = to_space,
                         .tenuring_threshold = 0});
    pause.event.details = [object_count = result.objects](JsonWriter& json) {
      json.member("copied_objects", object_count);
    };
    return !result.failed && parts_.regions.taken_bytes() < get_semispace_bytes() * 9 / 10;
  }

  // Humongous objects are not evacuated, so their slots are treated as roots.
  RememberedSet collect_humongous_slots() {
    RememberedSet slots;
    for (const Region& region : parts_.regions.list(RegionKind::kHumongousStart)) {
      const Ref object = Ref::at(region.bottom);
      for_each_slot(object, layout_of(object), [&](Slot slot) {
        if (slot.load_raw()) slots.add({slot.address(), parts_.regions.epoch()});
      });
    }
    return slots;
  }

  void reset_allocator() {
    space_.restart();
    space_.set_budget(regions::excess(get_semispace_bytes(), parts_.regions.taken_bytes()));
  }

  BumpAllocator space_;
};

const CollectorRegistration registration({
    .name = "Semispace",
    .selected = use_semispace,
    .barrier = BarrierKind::kNone,
    .make = make_collector<Semispace>,
    .pools = {"Allocation Space", nullptr, "Copied Space"},
});

}  // namespace
}  // namespace tessera::gc
