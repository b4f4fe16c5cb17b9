// Handshakes and suspension on the mock runtime.
#include "gc/threads/handshake.h"

#include <array>
#include <atomic>
#include <chrono>
#include <format>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gc/threads/suspension.h"
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

using namespace std::chrono_literals;

const std::string kHeapOptions = "-XX:+UseSerialGC -Xmx32m ";
// Long enough for a thread that is wrongly unblocked to show it.
constexpr auto kObservationTime = 30ms;

void poll_safepoint(Mutator& self) {
  if (self.is_poll_requested()) self.block_at_safepoint();
}

void spin_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::yield();
}

void block_until(Mutator& self, const std::function<bool()>& condition) {
  const BlockedScope blocked(self);
  spin_until(condition);
}

// An attached mutator that repeats `step` until it is destroyed.
class LoopingMutator {
 public:
  LoopingMutator(TestHeap& world, std::function<void(MockThread&)> step)
      : owner_(world.self), thread_([this, &world, step = std::move(step)] {
          MockThread self(world.runtime);
          for (mutator_ = &self; !is_stopping_; ++step_count) step(self);
        }) {
    block_until(owner_, [&] { return mutator_ != nullptr; });
  }
  ~LoopingMutator() {
    is_stopping_ = true;
    const BlockedScope blocked(owner_);
    thread_.join();
  }

  Mutator* get_mutator() const { return mutator_; }

  std::atomic<std::int64_t> step_count = 0;

 private:
  Mutator& owner_;
  std::atomic<Mutator*> mutator_ = nullptr;
  std::atomic<bool> is_stopping_ = false;
  std::jthread thread_;
};

constexpr auto kNoOperation = [](Mutator&, Mutator&) {};

TEST(Handshake, RunningTargetExecutesAtItsNextPoll) {
  TestHeap fixture(kHeapOptions);
  const LoopingMutator target(fixture, poll_safepoint);
  int execution_count = 0;
  EXPECT_TRUE(handshake_mutator(fixture.self, target.get_mutator(), "Test", [&](Mutator& mutator, Mutator& executor) {
    EXPECT_EQ(&mutator, target.get_mutator());
    EXPECT_EQ(&executor, target.get_mutator());
    ++execution_count;
  }));
  EXPECT_EQ(execution_count, 1);
}

TEST(Handshake, RequesterExecutesForBlockedTargetWhichCannotResume) {
  TestHeap fixture(kHeapOptions);
  std::atomic<bool> is_released = false;
  const LoopingMutator target(fixture, [&](Mutator& self) { block_until(self, [&] { return is_released.load(); }); });
  spin_until([&] { return target.get_mutator()->is_blocked.load(); });
  handshake_mutator(fixture.self, target.get_mutator(), "Test", [&](Mutator& mutator, Mutator& executor) {
    EXPECT_EQ(&executor, &fixture.self);
    is_released = true;
    spin_until([&] { return !mutator.is_blocked; });
    std::this_thread::sleep_for(kObservationTime);
    EXPECT_EQ(target.step_count, 0);
  });
  spin_until([&] { return target.step_count > 0; });
}

TEST(Handshake, RequesterExecutesForTargetThatBlocksWithoutPolling) {
  TestHeap fixture(kHeapOptions);
  std::atomic<bool> has_executed = false;
  const LoopingMutator target(fixture, [&](Mutator& self) {
    spin_until([&] { return self.is_poll_requested() || has_executed; });
    std::this_thread::sleep_for(kObservationTime);
    block_until(self, [&] { return has_executed.load(); });
  });
  handshake_mutator(fixture.self, target.get_mutator(), "Test", [&](Mutator&, Mutator& executor) {
    EXPECT_EQ(&executor, &fixture.self);
    has_executed = true;
  });
}

TEST(Handshake, DoesNotInvolveOtherMutators) {
  TestHeap fixture(kHeapOptions);
  const LoopingMutator target(fixture, poll_safepoint);
  const LoopingMutator never_polling(fixture, [](Mutator& self) {
    EXPECT_FALSE(self.is_poll_requested());
    std::this_thread::yield();
  });
  for (int round = 0; round < 20; ++round)
    EXPECT_TRUE(handshake_mutator(fixture.self, target.get_mutator(), "Test", kNoOperation));
}

TEST(Handshake, ServedMutatorRunsWhileAnotherHasNotPolled) {
  TestHeap fixture(kHeapOptions);
  std::atomic<bool> is_served = false;
  std::atomic<bool> has_resumed = false;
  const LoopingMutator fast(fixture, [&](Mutator& self) {
    poll_safepoint(self);
    has_resumed = is_served.load();
  });
  const LoopingMutator slow(fixture, [&](Mutator& self) {
    if (has_resumed) poll_safepoint(self);
  });
  const auto record_execution = [&](Mutator& target, Mutator&) {
    if (&target == fast.get_mutator()) is_served = true;
  };
  EXPECT_EQ(handshake_all_mutators(fixture.self, "Test", record_execution), 3U);
}

TEST(Handshake, SkipsTargetThatDetaches) {
  TestHeap fixture(kHeapOptions);
  std::atomic<Mutator*> target = nullptr;
  std::jthread thread([&] {
    MockThread self(fixture.runtime);
    target = &self;
    spin_until([&] { return self.is_poll_requested(); });
  });
  block_until(fixture.self, [&] { return target != nullptr; });
  const auto report_failure = [](Mutator&, Mutator&) { ADD_FAILURE() << "executed for a detached target"; };
  EXPECT_FALSE(handshake_mutator(fixture.self, target, "Test", report_failure));
  thread.join();
  EXPECT_FALSE(handshake_mutator(fixture.self, target, "Test", report_failure));
}

TEST(Handshake, TwoMutatorsTargetEachOther) {
  TestHeap fixture(kHeapOptions);
  const LoopingMutator other(
      fixture, [&](Mutator& self) { EXPECT_TRUE(handshake_mutator(self, &fixture.self, "Test", kNoOperation)); });
  for (int round = 0; round < 200 || other.step_count < 200; ++round)
    ASSERT_TRUE(handshake_mutator(fixture.self, other.get_mutator(), "Test", kNoOperation));
}

// The target requests a pause when the handshake is already pending for it, so each of the two waits for the other.
TEST(Handshake, CollectorThreadWaitsForTargetThatStopsTheWorld) {
  TestHeap fixture(kHeapOptions);
  ASSERT_TRUE(fixture.self.grow_list(fixture.roots[0], 100));
  std::atomic<bool> is_attached = false;
  std::atomic<bool> is_lock_held = false;
  std::atomic<std::int64_t> observed_sum = 0;
  const std::jthread collector_thread([&] {
    Mutator self;
    fixture.runtime.get_parts().attach_thread(self, ThreadRole::kCollectorThread);
    is_attached = true;
    spin_until([&] { return is_lock_held.load(); });
    const auto scan_roots = [&](Mutator& target, Mutator&) {
      observed_sum = sum_list_values(static_cast<MockThread&>(target).roots[0]);
    };
    EXPECT_EQ(handshake_all_mutators(self, "Test", scan_roots), 1U);
    fixture.runtime.get_parts().detach_thread(self);
  });
  spin_until([&] { return is_attached.load(); });
  {
    const SafepointScope safepoint_scope(fixture.runtime.get_parts(), fixture.self, "Test", [&] {
      is_lock_held = true;
      spin_until([&] { return fixture.self.is_poll_requested(); });
      return true;
    });
    EXPECT_EQ(observed_sum, 0);
  }
  block_until(fixture.self, [&] { return observed_sum != 0; });
  EXPECT_EQ(observed_sum, 5050);
}

TEST(Handshake, LogsItsWait) {
  const TemporaryFile log("handshake.log");
  {
    TestHeap fixture(kHeapOptions + "-Xlog:handshake=debug:file=" + log.path);
    handshake_all_mutators(fixture.self, "Test", [](Mutator&, Mutator&) { std::this_thread::sleep_for(2ms); });
    fixture.heap.shut_down();
  }
  const std::string text = log.read_text();
  const auto read_nanos = [&](const std::string& label) {
    return std::stoll(text.substr(text.find(label) + label.size()));
  };
  ASSERT_TRUE(text.contains("Handshake \"Test\", Targeted threads: 1, Executed by requesting thread: 0,")) << text;
  ASSERT_TRUE(text.contains("Operation \"Test\", Executed by: target,")) << text;
  EXPECT_GE(read_nanos("Duration: "), 2'000'000);
  EXPECT_EQ(read_nanos("Longest operation: "), read_nanos("Duration: "));
  EXPECT_EQ(read_nanos("Total completion time: "), read_nanos("Time to start: ") + read_nanos("Duration: "));
}

void set_suspended(Mutator& self, const Mutator* target, bool is_suspending) {
  handshake_mutator(self, target, "Test",
                    [&](Mutator& mutator, Mutator&) { (is_suspending ? suspend_mutator : resume_mutator)(mutator); });
}

// The target is often suspended while it waits for the safepoint lock, which it must not keep.
TEST(Suspension, StopsTargetButNotPausesOrHandshakes) {
  TestHeap fixture(kHeapOptions);
  const LoopingMutator target(fixture, [](MockThread& self) { self.collect_young(); });
  for (int round = 0; round < 20; ++round) {
    set_suspended(fixture.self, target.get_mutator(), true);
    const std::int64_t step_count = target.step_count;
    fixture.self.collect_young();
    handshake_mutator(fixture.self, target.get_mutator(), "Test",
                      [](Mutator& mutator, Mutator&) { EXPECT_TRUE(is_suspended(mutator)); });
    fixture.self.collect_young();
    EXPECT_EQ(target.step_count, step_count);
    set_suspended(fixture.self, target.get_mutator(), false);
    block_until(fixture.self, [&] { return target.step_count > step_count; });
  }
}

class HandshakeStress : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, HandshakeStress, ::testing::Range(1, 5));

// Mutators attach, detach, block, collect and request handshakes at random, and so does a collector thread. Each
// mutator's roots[1] equals roots[0] at its polls only, so an operation that overlaps its target sees a difference.
TEST_P(HandshakeStress, OperationsExcludeTheirTargetsAndPauses) {
  TestHeap fixture(
      std::format("-XX:+UseG1GC -Xmx32m -XX:+GCStressDelays -XX:GCStressSeed={} {}", GetParam(), kVerifyOptions));
  constexpr std::size_t kThreadCount = 4;
  std::array<std::atomic<const Mutator*>, kThreadCount> targets{};
  std::atomic<std::size_t> execution_count = 0;
  std::atomic<std::size_t> reported_count = 0;
  const auto check_target = [&](Mutator& mutator, Mutator&) {
    std::array<Ref, 8>& roots = static_cast<MockThread&>(mutator).roots;
    const Ref list_index = std::exchange(roots[1], {});
    std::this_thread::yield();
    EXPECT_EQ(list_index, roots[0]);
    EXPECT_EQ(sum_list_values(list_index), list_index ? 55 : 0);
    roots[1] = list_index;
    ++execution_count;
  };
  const auto run_mutator = [&](std::size_t index, std::mt19937& random) {
    MockThread self(fixture.runtime);
    targets[index] = &self;
    ASSERT_TRUE(self.grow_list(self.roots[2], 10));
    self.roots[0] = self.roots[1] = self.roots[2];
    for (int step = 0; step < 12; ++step) {
      self.roots[1] = {};
      std::this_thread::yield();
      self.roots[1] = self.roots[0];
      switch (random() % 8) {
        case 0: self.collect_young(); break;
        case 1: reported_count += handshake_all_mutators(self, "Test", check_target); break;
        case 2:
        case 3:
          reported_count += handshake_mutator(self, targets[random() % kThreadCount], "Test", check_target) ? 1 : 0;
          break;
        case 4:
        case 5: (BlockedScope(self), std::this_thread::yield()); break;
        default: poll_safepoint(self);
      }
      ASSERT_EQ(self.roots[1], self.roots[0]);
    }
  };

  const BlockedScope blocked(fixture.self);
  std::jthread collector_thread([&](const std::stop_token& safepoint_scope) {
    Mutator self;
    fixture.runtime.get_parts().attach_thread(self, ThreadRole::kCollectorThread);
    while (!safepoint_scope.stop_requested()) reported_count += handshake_all_mutators(self, "Test", check_target);
    fixture.runtime.get_parts().detach_thread(self);
  });
  std::vector<std::jthread> threads;
  threads.reserve(kThreadCount);
  for (std::size_t index = 0; index < kThreadCount; ++index) {
    threads.emplace_back([&, index] {
      std::mt19937 random(GetParam() * kThreadCount + index);
      for (int attachment = 0; attachment < 5; ++attachment) run_mutator(index, random);
    });
  }
  threads.clear();
  collector_thread = {};
  EXPECT_GT(execution_count, 0U);
  EXPECT_EQ(execution_count, reported_count);
}

}  // namespace
}  // namespace tessera::gc::testing
