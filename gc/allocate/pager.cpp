#include "gc/allocate/pager.h"

#include <algorithm>

#include "base/native_resources.h"
#include "gc/config/heap_flags.h"

namespace tessera::gc {
namespace {

// A program that allocates less than this never starts the thread.
constexpr std::size_t kMinUsedBytes = 3 * regions::kMiB;
constexpr std::size_t kLookaheadBytes = 8 * regions::kMiB;
constexpr std::size_t kMinReserveBytes = 32 * regions::kMiB;

}  // namespace

Pager::~Pager() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard guard(lock_);
    is_stopping_ = true;
  }
  work_available_.notify_one();
  thread_.join();
}

// Predicts the next pause's copy volume from a decaying maximum. The first pause may copy everything.
void Pager::record_copied_bytes(std::size_t bytes) {
  const std::size_t previous_bytes = predicted_copy_bytes_ != SIZE_MAX ? predicted_copy_bytes_.load() : 0;
  predicted_copy_bytes_ = std::max({kMinReserveBytes, bytes + bytes / 2, previous_bytes - previous_bytes / 256});
}

bool Pager::needs_population(std::size_t lookahead_bytes) const {
  const std::size_t used_bytes = table_.get_young_bytes() + table_.get_used_bytes(regions::RegionKind::kOld);
  return *touch_ahead && !is_in_pause_ && used_bytes >= kMinUsedBytes && !table_.is_all_resident() &&
         table_.get_resident_free_bytes() < std::min<std::size_t>(table_.get_young_bytes(), predicted_copy_bytes_) +
                                                std::min(used_bytes, lookahead_bytes);
}

void Pager::populate_before_allocation(Mutator& self) {
  if (!needs_population(kLookaheadBytes)) return;
  if (!is_awake_.load(std::memory_order_relaxed)) wake_thread();
  if (!needs_population(table_.get_region_bytes())) return;
  // The thread is behind, so the mutator pre-faults, in the blocked state so that it delays no safepoint.
  const BlockedScope blocked(self);
  table_.populate_next_regions();
}

void Pager::on_pause_start() {
  is_in_pause_ = true;
  const std::lock_guard guard(discard_lock_);
}

bool Pager::discard_next_region() {
  const std::lock_guard guard(discard_lock_);
  return !is_in_pause_ && table_.discard_next_region();
}

void Pager::on_pause_end() {
  is_in_pause_ = false;
  while (*always_pre_touch && table_.populate_next_regions()) {
  }
  if (table_.has_excess_resident_memory()) wake_thread();
}

void Pager::wake_thread() {
  const std::lock_guard guard(lock_);
  is_awake_ = true;
  // If the thread cannot start, mutators pre-fault for themselves, and the next heap shrink tries again.
  if (!thread_.joinable()) thread_ = base::try_start_thread("GC Pager", [this] { run_thread_loop(); });
  work_available_.notify_one();
}

void Pager::run_thread_loop() {
  workers_.start_threads();
  std::unique_lock guard(lock_);
  while (!is_stopping_) {
    guard.unlock();
    while (discard_next_region() || (needs_population(kLookaheadBytes) && table_.populate_next_regions())) {
    }
    guard.lock();
    is_awake_ = !is_in_pause_ && table_.has_excess_resident_memory();
    work_available_.wait(guard, [&] { return is_awake_ || is_stopping_; });
  }
}

}  // namespace tessera::gc
