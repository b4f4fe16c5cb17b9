// The assertions of the checked build fail when their invariants are violated.
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

using base::LockRank;

class CheckedBuildDeathTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!base::kIsCheckedBuild) GTEST_SKIP() << "requires -Dchecked=true";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }
};

TEST_F(CheckedBuildDeathTest, RejectsLocksInDecreasingRank) {
  base::Mutex<LockRank::kAllocator> outer;
  base::Mutex<LockRank::kRegionTable> inner;
  const std::lock_guard guard(inner);
  EXPECT_DEATH(outer.lock(), "acquiring LockRank");
}

TEST_F(CheckedBuildDeathTest, RejectsAnAllocationInsideANoSafepointScope) {
  TestHeap fixture("-Xmx8m");
  ASSERT_TRUE(fixture.self.allocate_node());
  const NoSafepointScope no_safepoint;
  EXPECT_DEATH(fixture.self.allocate_node(), "NoSafepointScope::is_active");
}

TEST_F(CheckedBuildDeathTest, RejectsBlockingWithAMutex) {
  TestHeap fixture("-Xmx8m");
  base::Mutex<LockRank::kStringTable> mutex;
  const std::lock_guard guard(mutex);
  EXPECT_DEATH(fixture.self.enter_blocked_state(), "held_lock_ranks");
}

}  // namespace
}  // namespace tessera::gc::testing
