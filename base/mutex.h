// Mutexes with ranks. A thread locks them in increasing rank only, which excludes deadlock; the checked build verifies
// that at each acquisition.
#pragma once

#include <cstdint>
#include <mutex>

#include "base/assert.h"

namespace tessera::base {

// Outermost first. Only kSafepoint may be held across a safepoint.
enum class LockRank : std::uint8_t {
  kSafepoint,
  kMutatorList,
  kHandshakeQueue,
  kEventListeners,
  // The VM.
  kThreadList,
  kMonitorBucket,
  kClassInitialization,
  kLoaderList,
  kCompileQueue,
  kCompilerConstants,
  kLoaderConstraints,
  kModules,
  kLoader,
  kCodeRegistry,
  kBootClassPath,
  kStringTable,
  kMetaspace,
  kSymbolTable,
  kParkerPool,
  kManageableFlags,
  kNotifications,
  // The collectors.
  kPendingReferences,
  kUnbarrieredObjects,
  kRootSet,
  kLayoutTable,
  kPagerDiscard,
  kPager,
  kConcurrentThread,
  kWorkerPool,
  kAllocator,
  kRebuild,
  kRememberedSets,
  kDirtyCardSet,
  kGlobalMarkStack,
  kStealQueue,
  kReporter,
  // The regions.
  kRegionTable,
  kSideTables,
  kRememberedSetPool,
  kLog,
};

// One bit for each rank that the thread holds. Always zero outside the checked build.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::uint64_t held_lock_ranks = 0;

constexpr std::uint64_t get_rank_bit(LockRank rank) { return std::uint64_t{1} << static_cast<unsigned>(rank); }

[[noreturn, gnu::cold]] void fail_lock_order(LockRank rank);

// Wait on it with std::condition_variable_any.
template <LockRank kRank>
class Mutex {
 public:
  void lock() {
    if constexpr (kIsCheckedBuild) {
      if (held_lock_ranks >= get_rank_bit(kRank)) fail_lock_order(kRank);
      held_lock_ranks |= get_rank_bit(kRank);
    }
    mutex_.lock();
  }
  void unlock() {
    TESSERA_ASSERT(is_rank_held());
    if constexpr (kIsCheckedBuild) held_lock_ranks &= ~get_rank_bit(kRank);
    mutex_.unlock();
  }

  // For assertions.
  static bool is_rank_held() { return (held_lock_ranks & get_rank_bit(kRank)) != 0; }

 private:
  std::mutex mutex_;
};

}  // namespace tessera::base
