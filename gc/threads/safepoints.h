// The requester's side of the safepoint protocol, and the list of participating threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <memory>
#include <span>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

// A collector's own threads stop like mutators, but have no roots.
enum class ThreadRole : std::uint8_t { kMutator, kCollectorThread };

// A thread on another processor reaches its poll well within this time. A descheduled one needs the waiter's processor.
inline constexpr base::Nanos kSpinNanos = 20'000;
// Entering the blocked state wakes no thread, to keep it cheap, so a waiter checks the state again at this interval.
inline constexpr timespec kRecheckInterval{0, 50'000};

class Safepoints {
 public:
  // The thread is blocked on entry and running on return.
  void register_thread(Mutator& self, ThreadRole role);
  // The thread is running on entry and blocked on return.
  void unregister_thread(Mutator& self);

  // Makes the running caller the only thread that may stop the world. It may block for other threads' pauses.
  void lock(Mutator& self);
  void unlock() { lock_.unlock(); }

  // These two do not wait for a pause. The first returns null if `target` is not an attached mutator.
  std::shared_ptr<HandshakeQueue> find_handshake_queue(const Mutator* target);
  std::vector<std::shared_ptr<HandshakeQueue>> get_handshake_queues();

  // The following functions require the lock.
  void stop_other_threads(const Mutator& self);
  void resume_other_threads();
  std::span<Mutator* const> get_mutators() const { return {threads_.data(), mutator_count_}; }
  std::span<Mutator* const> get_threads() const { return threads_; }

  // For Mutator::block_at_safepoint.
  void park_thread(Mutator& self);

 private:
  base::Mutex<base::LockRank::kSafepoint> lock_;
  // Writing threads_ and mutator_count_ needs both locks, and reading them either.
  base::Mutex<base::LockRank::kMutatorList> list_lock_;
  std::vector<Mutator*> threads_;  // the mutators first
  std::size_t mutator_count_ = 0;
  std::atomic<std::uint32_t> arrival_count_ = 0;  // the requester's futex
  std::atomic<std::uint32_t> resume_count_ = 0;   // the parked threads' futex
  std::atomic<std::uint32_t> parked_count_ = 0;
  std::atomic<bool> is_requester_waiting_ = false;
};

}  // namespace tessera::gc
