// A collector for tests, whose barriers detect every reference access that bypasses them.
//
// Between collections the heap contains no valid reference: a non-null slot holds kPoison, and its value is in a shadow
// table. A load without the barrier therefore faults, and a store without it disagrees with the shadow table.
#include <array>
#include <atomic>
#include <format>
#include <mutex>

#include "base/fatal.h"
#include "gc/allocate/allocator.h"
#include "gc/barrier/basic_barrier_set.h"
#include "gc/compact/compaction.h"
#include "gc/object/scan.h"
#include "regions/side_metadata.h"
#include "tests/vm/barriers/probe.h"

namespace tessera::gc {
namespace {

// An unmapped address above the range of implicit null checks.
constexpr Ref kPoison{1U << 16};

struct AuditThreadState {
  std::uint8_t is_attached = 0;
};

constexpr FastPaths kAuditFastPaths{
    .load_filter = require_all(is_non_null(BarrierOperand::kValue)),
    .store_filter = require_all(kAlways, has_thread_bits(offsetof(AuditThreadState, is_attached), 1)),
};

class AuditBarrierSet final : public BasicBarrierSet<AuditThreadState, kAuditFastPaths> {
 public:
  explicit AuditBarrierSet(const RegionTable& table) : table_(table), shadow_(table.get_heap_range()) {}

  Ref load_ref_slow(Mutator& /*self*/, Slot slot) override { return count_access(kLoad, read_slot(slot)); }

  Ref load_weak_slow(Mutator& /*self*/, Slot slot, WeakAccess access) override {
    const bool is_root = !table_.get_heap_range().contains(slot.address());
    if (is_root) ++weak_root_load_count_;
    return count_access(access == WeakAccess::kKeepAlive ? kWeakLoad : kNoKeepAliveLoad,
                        is_root ? slot.load_raw() : read_slot(slot));
  }

  void store_ref_slow(Mutator& /*self*/, Slot slot, Ref value) override {
    write_slot(slot, count_access(kStore, value));
  }
  Ref exchange_ref(Mutator& /*self*/, Slot slot, Ref value) override {
    return write_slot(slot, count_access(kAtomic, value));
  }
  void clear_referent(Mutator& /*self*/, Slot slot) override { count_access(kClear, write_slot(slot, {})); }
  void keep_alive(Mutator& /*self*/, Ref /*object*/) override { ++keep_alive_count_; }

  Ref compare_exchange_ref(Mutator& /*self*/, Slot slot, Ref expected, Ref value) override {
    count_access(kAtomic, value);
    const std::lock_guard guard(get_lock(slot));
    const Ref previous = decode_slot(slot);
    if (previous == expected) encode_slot(slot, value);
    return previous;
  }

  void copy_array(Mutator& self, Slot source, Slot destination, std::size_t count) override {
    count_access(kArrayCopy, read_slot(source));
    BarrierSet::copy_array(self, source, destination, count);
  }

  void clone_instance(Mutator& self, Ref source, Ref destination) override {
    for_each_slot(source, layout_of(source), [&](Slot slot) { count_access(kClone, read_slot(slot)); });
    BarrierSet::clone_instance(self, source, destination);
  }

  // The shared algorithms need plain references, so a collection runs between these two.
  void decode_heap() {
    for_each_heap_slot([&](Slot slot) {
      slot.store_raw(decode_slot(slot));
      shadow_.get_entry(slot.address()) = {};
    });
    is_encoded_ = false;
  }
  void encode_heap() {
    for_each_heap_slot([&](Slot slot) { encode_slot(slot, slot.load_raw()); });
    is_encoded_ = true;
  }

 private:
  void initialize_thread_state(AuditThreadState& state) override { state.is_attached = 1; }

  template <class Visit>
  void for_each_heap_slot(Visit visit) const {
    for (const Region& region : table_.get_regions()) {
      if (region.kind == RegionKind::kFree || region.kind == RegionKind::kHumongousTail) continue;
      // A humongous object is the only one in its regions.
      const Block objects = region.is_humongous() ? Block{region.bottom, region.bottom + 1} : region.get_used_range();
      for_each_object_in_range(objects,
                               [&](Ref object, const Layout& layout) { for_each_slot(object, layout, visit); });
    }
  }

  std::mutex& get_lock(Slot slot) { return locks_[regions::to_uintptr(slot.address()) / sizeof(Ref) % locks_.size()]; }

  Ref decode_slot(Slot slot) const {
    const Ref value = shadow_.get_entry(slot.address());
    if (slot.load_raw() != (value ? kPoison : Ref{})) {
      base::report_fatal_error(std::format("a store of {:#x} to slot {} bypassed the barrier", slot.load_raw().bits,
                                           static_cast<void*>(slot.address())));
    }
    return value;
  }
  void encode_slot(Slot slot, Ref value) const {
    shadow_.get_entry(slot.address()) = value;
    slot.store_raw(value ? kPoison : Ref{});
  }

  Ref read_slot(Slot slot) {
    const std::lock_guard guard(get_lock(slot));
    return is_encoded_ ? decode_slot(slot) : slot.load_raw();
  }
  // Returns the previous reference.
  Ref write_slot(Slot slot, Ref value) {
    const std::lock_guard guard(get_lock(slot));
    const Ref previous = decode_slot(slot);
    encode_slot(slot, value);
    return previous;
  }

  // Returns `object`.
  Ref count_access(Counter counter, Ref object) const {
    if (std::int64_t* const counters = is_encoded_ ? find_probe_counters(object) : nullptr) {
      ++counters[counter];
      counters[kWeakRootLoadTotal] = weak_root_load_count_;
      counters[kKeepAliveTotal] = keep_alive_count_;
    }
    return object;
  }

  const RegionTable& table_;
  regions::PerSlot<Ref> shadow_;
  std::array<std::mutex, 251> locks_;
  bool is_encoded_ = true;
  std::atomic<std::int64_t> weak_root_load_count_ = 0;
  std::atomic<std::int64_t> keep_alive_count_ = 0;
};

enum ExtraPool : std::uint8_t { kHumongousStartPool = kOldPool + 1, kHumongousTailPool };

class AuditCollector final : public Collector {
 public:
  explicit AuditCollector(HeapParts& parts)
      : Collector(parts), barrier_set_(parts.regions), space_(parts.regions, RegionKind::kEden) {
    restart_allocation();
  }

  BarrierSet& get_barrier_set() override { return barrier_set_; }
  Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) override {
    return space_.allocate(min_bytes, requested_bytes);
  }
  Sizing sizing() const override { return {}; }

  void measure_pools(std::span<MemoryUsage> pools) const override {
    for (const auto& [pool, kind] : {std::pair(kHumongousStartPool, RegionKind::kHumongousStart),
                                     std::pair(kHumongousTailPool, RegionKind::kHumongousTail)}) {
      const auto bytes =
          static_cast<std::int64_t>(parts_.regions.get_region_count(kind) * parts_.regions.get_region_bytes());
      pools[pool] = {.used = bytes, .committed = bytes};
    }
  }

  Effort collect(const Request& request) override {
    Pause pause(parts_, PauseKind::kFull, request.cause);
    barrier_set_.decode_heap();
    compact_heap(pause, {.last_resort = request.effort == Effort::kLastResort});
    barrier_set_.encode_heap();
    restart_allocation();
    return std::max(request.effort, Effort::kFull);
  }

 private:
  void restart_allocation() {
    constexpr std::size_t kCollectionIntervalBytes = 64 * regions::kMiB;
    space_.restart();
    space_.set_budget(std::max(kCollectionIntervalBytes, parts_.regions.taken_bytes()));
  }

  AuditBarrierSet barrier_set_;
  BumpAllocator space_;
};

BoolFlag use_audit("UseAuditGC", false, "Detect reference accesses that bypass the barriers");

const CollectorRegistration registration({
    .name = "Audit",
    .selected = use_audit,
    .make = make_collector<AuditCollector>,
    .pools = {"Allocation Space", nullptr, "Compacted Space", "Humongous Starts", "Humongous Tails"},
});

}  // namespace
}  // namespace tessera::gc
