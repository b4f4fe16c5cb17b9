// A suspended mutator blocks in the blocked state, at its next poll or when it leaves that state, until it is resumed.
#pragma once

#include "base/futex.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

// Call these two in a handshake operation for `target`. Suspensions do not nest.
inline void suspend_mutator(Mutator& target) { target.set_poll_request(kSuspendRequest); }
inline void resume_mutator(Mutator& target) {
  target.clear_poll_request(kSuspendRequest);
  base::wake_waiters(target.poll_word);
}

inline bool is_suspended(const Mutator& mutator) { return mutator.has_poll_request(kSuspendRequest); }

// The mutator's polls ignore a suspension inside this scope, which does not nest. Poll after it.
class DeferredSuspensionScope {
 public:
  explicit DeferredSuspensionScope(Mutator& self) : self_(self) {
    TESSERA_ASSERT(!self.is_suspension_deferred);
    self.is_suspension_deferred = true;
  }
  ~DeferredSuspensionScope() { self_.is_suspension_deferred = false; }
  DeferredSuspensionScope(const DeferredSuspensionScope&) = delete;
  DeferredSuspensionScope& operator=(const DeferredSuspensionScope&) = delete;

 private:
  Mutator& self_;
};

// Acquires a lock for which `self` may wait in the blocked state. If `self` was suspended meanwhile, it releases the
// lock until it is resumed, so that it does not block the other contenders.
template <class Acquire, class Release>
void acquire_when_not_suspended(Mutator& self, Acquire acquire_lock, Release release_lock) {
  for (;;) {
    {
      const DeferredSuspensionScope deferred(self);
      acquire_lock();
    }
    if (!is_suspended(self)) return;
    release_lock();
    self.block_at_safepoint();
  }
}

}  // namespace tessera::gc
