#include "gc/threads/safepoints.h"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "base/clock.h"
#include "base/futex.h"
#include "gc/config/stress.h"
#include "gc/threads/handshake_queue.h"
#include "gc/threads/suspension.h"

namespace tessera::gc {
namespace {

void wait_while_suspended(Mutator& self) {
  self.is_blocked = true;
  for (std::uint32_t requests = self.poll_word; (requests & kSuspendRequest) != 0; requests = self.poll_word) {
    base::wait_while_equal(self.poll_word, requests);
  }
  self.is_blocked = false;
}

}  // namespace

// A requester may be executing an operation whenever this thread has been blocked, so handshakes are served after each
// such step. Otherwise new handshakes wait for the next poll, so that their requesters cannot starve this thread.
void Mutator::block_at_safepoint() {
  assert_safepoint_allowed();
  for (bool has_served_handshakes = false;;) {
    const std::uint32_t requests = poll_word;
    if ((requests & kSafepointRequest) != 0) {
      safepoints->park_thread(*this);
      has_served_handshakes = false;
    } else if ((requests & kHandshakeRequest) != 0 && !has_served_handshakes) {
      handshake_queue->execute_tasks();
      has_served_handshakes = true;
    } else if ((requests & kSuspendRequest) != 0 && !is_suspension_deferred) {
      wait_while_suspended(*this);
      has_served_handshakes = false;
    } else {
      return;
    }
  }
}

void Safepoints::register_thread(Mutator& self, ThreadRole role) {
  self.handshake_queue = std::make_shared<HandshakeQueue>(self);
  const std::lock_guard guard(lock_);
  const std::lock_guard list_guard(list_lock_);
  self.safepoints = this;
  self.is_blocked = false;
  threads_.insert(role == ThreadRole::kMutator ? threads_.begin() + mutator_count_++ : threads_.end(), &self);
}

void Safepoints::unregister_thread(Mutator& self) {
  self.handshake_queue->close_queue();
  self.enter_blocked_state();
  const std::lock_guard guard(lock_);
  const std::lock_guard list_guard(list_lock_);
  const auto it = std::ranges::find(threads_, &self);
  if (it < threads_.begin() + mutator_count_) --mutator_count_;
  threads_.erase(it);
}

void Safepoints::lock(Mutator& self) {
  const auto acquire_lock = [&] {
    const BlockedScope blocked(self);
    lock_.lock();
  };
  acquire_when_not_suspended(self, acquire_lock, [&] { lock_.unlock(); });
}

std::shared_ptr<HandshakeQueue> Safepoints::find_handshake_queue(const Mutator* target) {
  const std::lock_guard list_guard(list_lock_);
  return std::ranges::contains(get_mutators(), target) ? target->handshake_queue : nullptr;
}

std::vector<std::shared_ptr<HandshakeQueue>> Safepoints::get_handshake_queues() {
  const std::lock_guard list_guard(list_lock_);
  return get_mutators() | std::views::transform(&Mutator::handshake_queue) | std::ranges::to<std::vector>();
}

void Safepoints::stop_other_threads(const Mutator& self) {
  TESSERA_ASSERT(lock_.is_rank_held() && !self.is_blocked);
  for (Mutator* thread : threads_) {
    if (thread != &self) thread->set_poll_request(kSafepointRequest);
  }
  inject_stress_delay();
  const base::Nanos spin_deadline = base::get_uptime() + kSpinNanos;
  for (const Mutator* thread : threads_) {
    for (std::uint32_t observed_count = arrival_count_; thread != &self && !thread->is_blocked;
         observed_count = arrival_count_) {
      if (base::get_uptime() < spin_deadline) continue;
      is_requester_waiting_ = true;
      base::wait_while_equal(arrival_count_, observed_count, &kRecheckInterval);
      is_requester_waiting_ = false;
    }
  }
}

void Safepoints::resume_other_threads() {
  for (Mutator* thread : threads_) thread->clear_poll_request(kSafepointRequest);
  ++resume_count_;
  if (parked_count_ != 0) base::wake_waiters(resume_count_);
}

void Safepoints::park_thread(Mutator& self) {
  while (self.has_poll_request(kSafepointRequest)) {
    ++parked_count_;
    self.is_blocked = true;
    ++arrival_count_;
    if (is_requester_waiting_) base::wake_waiters(arrival_count_);
    for (std::uint32_t observed_count = resume_count_; self.has_poll_request(kSafepointRequest);
         observed_count = resume_count_) {
      base::wait_while_equal(resume_count_, observed_count);
    }
    --parked_count_;
    inject_stress_delay();
    self.is_blocked = false;
  }
}

}  // namespace tessera::gc
