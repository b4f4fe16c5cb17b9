// Maintains the metrics of the management beans, and queues events from pauses for the listeners.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "base/mutex.h"
#include "gc/config/heap_flags.h"
#include "gc/events/events.h"
#include "gc/events/listener.h"
#include "gc/host/host.h"
#include "regions/region_table.h"

namespace tessera::gc {

// The members of a CollectorDescription that determine what the beans report.
struct ReporterConfiguration {
  std::vector<const char*> pools;
  std::array<const char*, kBeanCount> beans;
  bool young_bean_manages_old;
  bool has_byte_quotas;
};

// Thread-safe. Only publish_events and shut_down may block for long.
class Reporter {
 public:
  Reporter(const regions::RegionTable& table, ReporterConfiguration configuration);

  // Call it once, before set_sizing.
  void set_pool_meter(std::function<void(std::span<MemoryUsage>)> measure) { measure_pools_ = std::move(measure); }
  void add_listener(Listener& listener);
  void adopt_listener(std::unique_ptr<Listener> listener);

  int allocate_event_id() { return next_id_++; }
  void set_sizing(const Sizing& sizing);
  // The bytes on free lists inside the old regions, which do not count as used.
  void set_old_free_bytes(std::size_t bytes) { old_free_bytes_.store(bytes, std::memory_order_relaxed); }
  // These two fill in the state at the two ends of a pause.
  void capture_pause_start(PauseEvent& event, Host& host);
  void capture_pause_end(PauseEvent& event, Host& host);
  base::Nanos exchange_last_resume(base::Nanos time) { return last_resume_.exchange(time); }
  // Region maps are taken at most this often. Negative: never.
  void set_map_interval(base::Nanos interval) { map_interval_ = interval; }
  // Reading the CPU time is a system call, which a pause makes only after this is called.
  void enable_cpu_time() { is_cpu_time_enabled_ = true; }

  void record_event(PauseEvent&& event);
  void record_event(const ConcurrentEvent& event);
  // Counts the cycle that began with the last initial mark as a collection of the old bean. The caller is running.
  void record_cycle_end(Cause cause);
  // Delivers all recorded events to the listeners, in order. The caller must count as stopped.
  void publish_events();
  void shut_down();

  HeapSnapshot take_heap_snapshot() const;
  std::size_t get_usable_bytes() const;
  std::size_t get_free_bytes_after_last_pause() const {
    return regions::excess(*max_heap_size, used_bytes_after_last_pause_);
  }
  unsigned get_pool_count() const { return configuration_.pools.size(); }
  PoolStatus get_pool_status(unsigned pool);
  void reset_peak(unsigned pool);
  BeanStatus get_bean_status(Bean bean_id) const;

  // The humongous objects that belong to the young pools. The collector maintains them.
  std::atomic<std::size_t> eden_humongous_bytes = 0;
  std::atomic<std::size_t> survivor_humongous_bytes = 0;

  // For the crash report: the current phase of a pause and of a concurrent cycle, or null.
  std::atomic<const char*> phase = nullptr;
  std::atomic<const char*> concurrent_phase = nullptr;
  std::atomic<base::Nanos> last_complete_marking_time = 0;

 private:
  using Event = std::variant<PauseEvent, ConcurrentEvent, CollectionInfo>;

  void capture_state(PauseState& state, Host& host, bool with_map);
  HeapSnapshot snapshot_and_update_peaks();
  void count_collection(CollectionInfo collection);
  bool is_pool_managed_by(Bean bean_id, unsigned pool) const;

  const regions::RegionTable& table_;
  ReporterConfiguration configuration_;
  std::function<void(std::span<MemoryUsage>)> measure_pools_;
  std::atomic<int> next_id_ = 0;
  std::atomic<base::Nanos> last_resume_ = 0;
  std::atomic<base::Nanos> map_interval_ = -1;
  base::Nanos last_map_time_ = INT64_MIN / 2;
  bool is_cpu_time_enabled_ = false;
  std::atomic<std::size_t> used_bytes_after_last_pause_ = 0;
  std::atomic<std::size_t> old_free_bytes_ = 0;

  mutable base::Mutex<base::LockRank::kReporter> lock_;
  Sizing sizing_;
  std::array<std::int64_t, kPoolCount> initial_pool_bytes_{-1, -1, -1};
  std::vector<MemoryUsage> peaks_;
  std::vector<MemoryUsage> after_collection_;
  std::array<BeanStatus, kBeanCount> beans_;
  std::optional<CollectionInfo> open_cycle_;  // from an initial mark until the cycle ends or is abandoned
  std::deque<Event> queue_;

  base::Mutex<base::LockRank::kEventListeners> listeners_lock_;
  std::vector<Listener*> listeners_;
  std::vector<std::unique_ptr<Listener>> owned_listeners_;
};

}  // namespace tessera::gc
