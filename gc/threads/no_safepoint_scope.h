// Marks code that holds a raw Ref, or is otherwise not ready for a collection. In the checked build every possible
// safepoint asserts that it is outside such a scope, whether or not a pause is due.
#pragma once

#include "base/mutex.h"

namespace tessera::gc {

class NoSafepointScope {
 public:
  NoSafepointScope() {
    if constexpr (base::kIsCheckedBuild) ++depth_;
  }
  ~NoSafepointScope() {
    if constexpr (base::kIsCheckedBuild) --depth_;
  }
  NoSafepointScope(const NoSafepointScope&) = delete;
  NoSafepointScope& operator=(const NoSafepointScope&) = delete;

  static bool is_active() { return depth_ != 0; }

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local unsigned depth_ = 0;
};

// A thread that stopped while holding a mutex would block the pause, or a mutator that has yet to reach the safepoint.
inline void assert_safepoint_allowed() {
  TESSERA_ASSERT(!NoSafepointScope::is_active());
  TESSERA_ASSERT((base::held_lock_ranks & ~base::get_rank_bit(base::LockRank::kSafepoint)) == 0);
}

}  // namespace tessera::gc
