// A thread that uses the heap: its TLAB, its barrier buffers and its side of the safepoint protocol.
//
// A mutator is running or blocked. A running one may hold raw Refs and must poll often; a blocked one counts as stopped
// and must not access the heap or its own roots. Only its own thread calls these functions.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "gc/object/ref.h"
#include "gc/threads/no_safepoint_scope.h"

namespace tessera::gc {

class HandshakeQueue;
class Safepoints;

// The bits of Mutator::poll_word.
enum PollRequest : std::uint8_t {
  kSafepointRequest = 1U << 0,
  kHandshakeRequest = 1U << 1,
  kSuspendRequest = 1U << 2,
  kHostRequest = 1U << 3,  // ignored by block_at_safepoint: the host handles and clears it at polls of its choice
};

// The data is public and of standard layout, because compiled code reads it by offsetof.
class Mutator {
 public:
  Mutator() = default;
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  // Zeroed memory, or null: then call Heap::allocate_slow. Write the header and the length before the next safepoint.
  std::byte* try_allocate(std::size_t bytes) {
    TESSERA_ASSERT(!is_blocked.load(std::memory_order_relaxed) && bytes % kObjectAlignment == 0);
    std::byte* object = tlab_top;
    if (bytes > static_cast<std::size_t>(tlab_end - object)) return nullptr;
    tlab_top = object + bytes;
    return object;
  }
  // Exact on the mutator's own thread or while it is stopped; otherwise the error is at most one TLAB.
  std::uint64_t get_allocated_bytes() const { return acquired_bytes - static_cast<std::uint64_t>(tlab_end - tlab_top); }

  bool is_poll_requested() const { return poll_word.load(std::memory_order_relaxed) != 0; }
  // Serves the pending pause, handshakes and suspension, if any. Every raw Ref is stale afterwards.
  void block_at_safepoint();

  // Any thread may call these three.
  bool has_poll_request(PollRequest request) const { return (poll_word.load() & request) != 0; }
  void set_poll_request(PollRequest request) { poll_word |= request; }
  void clear_poll_request(PollRequest request) { poll_word &= ~std::uint32_t{request}; }

  void enter_blocked_state() {
    assert_safepoint_allowed();
    is_blocked.store(true, std::memory_order_release);
  }
  void leave_blocked_state() {
    TESSERA_ASSERT(is_blocked.load(std::memory_order_relaxed));
    assert_safepoint_allowed();
    // Sequentially consistent, like the requester's store to `poll_word` and load of `is_blocked`: at least one of the
    // two threads sees the other's store.
    is_blocked.store(false);
    if (poll_word.load() != 0) [[unlikely]] {
      block_at_safepoint();
    }
  }

  std::byte* tlab_top = nullptr;
  std::byte* tlab_end = nullptr;
  std::atomic<std::uint32_t> poll_word = 0;  // PollRequest bits; if nonzero, call block_at_safepoint()
  std::atomic<bool> is_blocked = true;
  bool is_suspension_deferred = false;
  // Owned by the BarrierSet.
  alignas(void*) std::byte barrier_state[96] = {};

  // Only the heap accesses the following members.
  std::uint64_t acquired_bytes = 0;
  std::size_t next_tlab_bytes = 0;
  Safepoints* safepoints = nullptr;
  std::shared_ptr<HandshakeQueue> handshake_queue;
};

// For blocking and for native code.
class BlockedScope {
 public:
  explicit BlockedScope(Mutator& mutator) : mutator_(mutator) { mutator_.enter_blocked_state(); }
  ~BlockedScope() { mutator_.leave_blocked_state(); }
  BlockedScope(const BlockedScope&) = delete;
  BlockedScope& operator=(const BlockedScope&) = delete;

 private:
  Mutator& mutator_;
};

}  // namespace tessera::gc
