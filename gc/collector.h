// The collector interface: the allocation slow paths, and collection built from the shared mechanisms.
// docs/writing-a-collector.md explains an example.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "gc/barrier/barrier_kind.h"
#include "gc/flags/flag.h"
#include "gc/host/memory_usage.h"
#include "regions/block.h"

namespace tessera::gc {

using regions::Block;
class JsonWriter;
struct HeapParts;

// A failed allocation requests each level in order.
enum class Effort : std::uint8_t { kYoung, kFull, kLastResort };

struct Request {
  Cause cause = Cause::kAllocationFailure;
  Effort effort = Effort::kYoung;
  std::size_t bytes = 0;  // of the allocation that failed
};

class Collector : public BarrierClient {
 public:
  explicit Collector(HeapParts& parts);
  ~Collector() override = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  // Mutators call these three at any time. They never collect: an empty block requests a collection.
  // `ignore_soft_limits` is set right after one, and disables the limits that only schedule collections.
  virtual Block allocate_buffer(std::size_t min_bytes, std::size_t requested_bytes) = 0;
  virtual Block allocate_object(std::size_t bytes, bool /*ignore_soft_limits*/) {
    return allocate_buffer(bytes, bytes);
  }
  virtual Block allocate_humongous(std::size_t bytes, bool ignore_soft_limits);

  // The world is stopped. Opens a Pause for each collection. Returns the effort used, at least `request.effort`.
  virtual Effort collect(const Request& request) = 0;
  // Starts a concurrent cycle, and for System.gc() waits for it. False if the collector has none.
  virtual bool collect_concurrently(Mutator& /*self*/, Cause /*cause*/) { return false; }
  // Whether to throw OutOfMemoryError. Called after each collection for a failed allocation.
  virtual bool is_overhead_limit_exceeded() { return false; }
  // Called after construction and at the end of each pause.
  virtual Sizing sizing() const = 0;
  // Larger objects never cause a TLAB refill.
  virtual std::size_t get_max_tlab_object_bytes() const { return SIZE_MAX; }

  // The default is the one that CollectorDescription::barrier selects. Called once the collector is constructed.
  virtual BarrierSet& get_barrier_set() { return *predefined_barrier_set_; }
  // Sets the usage of the pools in CollectorDescription::pools. The first three are preset to eden, survivor and old,
  // and the others to zero. Any thread may call it at any time.
  virtual void measure_pools(std::span<MemoryUsage> /*pools*/) const {}

  // For the verifier: checks one slot outside the young generation, and returns the violated invariant or null.
  class SlotCheck {
   public:
    virtual ~SlotCheck() = default;
    virtual const char* find_violation(Slot /*slot*/, Ref /*value*/) const { return nullptr; }
  };
  virtual std::unique_ptr<SlotCheck> make_slot_check() { return std::make_unique<SlotCheck>(); }

  // Adds members to the first record of the event log.
  virtual void write_configuration(JsonWriter& /*json*/) const {}
  // For the collector's own threads: called when the heap is initialized, and before it is destroyed.
  virtual void start_threads() {}
  virtual void stop_threads() {}

 protected:
  HeapParts& parts_;

 private:
  const std::unique_ptr<BarrierSet> predefined_barrier_set_;
};

// The HotSpot collector whose log format is used. kGeneric: Serial's if `young_log_name` is set, otherwise G1's.
enum class LogDialect : std::uint8_t { kGeneric, kG1, kSerial, kParNew, kCms, kParallel, kEpsilon };

struct CollectorDescription {
  const char* name;  // as FlagTraits::collectors spells it
  BoolFlag& selected;
  BarrierKind barrier = BarrierKind::kNone;
  std::unique_ptr<Collector> (*make)(HeapParts&);
  const char* long_name = name;  // follows "Using" in the log
  // Eden, survivor and old, then any others. A null name omits the pool.
  std::vector<const char*> pools{"Eden Space", "Survivor Space", "Tenured Gen"};
  std::array<const char*, kBeanCount> bean_names{"Copy", "MarkSweepCompact"};
  bool young_bean_manages_old = false;
  // The generations in gc+heap lines. If null, the lines count regions.
  const char* young_log_name = nullptr;
  const char* old_log_name = nullptr;
  // Changes the defaults of shared flags, before ergonomics. May throw FlagError.
  void (*adjust_flags)() = nullptr;
  // Another collector's flag that may be set together with this one's.
  const char* implied_flag = nullptr;
  LogDialect log_dialect = LogDialect::kGeneric;
  // The collector itself limits the bytes of its objects to MaxHeapSize. The region table then has spare regions, so
  // that unused ends of regions do not count against that limit.
  bool has_byte_quotas = false;
};

template <class T>
std::unique_ptr<Collector> make_collector(HeapParts& parts) {
  return std::make_unique<T>(parts);
}

// Define one as a global.
struct CollectorRegistration {
  explicit CollectorRegistration(const CollectorDescription& description);
};

// Sorted by name.
const std::list<CollectorDescription>& get_registered_collectors();
// Returns the collector that the flags select. Throws FlagError.
const CollectorDescription& select_collector();

}  // namespace tessera::gc
