// Shows that verification can fail: each test omits one barrier or one kind of root, and passes without that fault.
#include "gc/barrier/satb_barrier_set.h"
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

// Runs `scenario` without the fault, and then expects the verifier to abort with `message` when it is injected.
void expect_fault_detected(void (*scenario)(TestHeap&, bool inject_fault), const std::string& options,
                           const char* message) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_scenario = [&](bool inject_fault) {
    TestHeap fixture(options + kVerifyOptions + "-Xms32m -Xmx32m");
    scenario(fixture, inject_fault);
  };
  run_scenario(false);
  EXPECT_DEATH(run_scenario(true), message);
}

void store_with_optional_barrier(TestHeap& fixture, Slot slot, Ref value, bool inject_fault) {
  inject_fault ? slot.store_raw(value) : fixture.self.store_field(slot, value);
}

void store_old_to_young(TestHeap& fixture, bool inject_fault) {
  fixture.roots[0] = fixture.self.allocate_node();
  fixture.self.collect_full();
  const Ref young = fixture.self.allocate_node();
  store_with_optional_barrier(fixture, get_node_slot(fixture.roots[0], 1), young, inject_fault);
  fixture.self.collect_young();
}

TEST(FaultInjection, CardBarrier) {
  expect_fault_detected(store_old_to_young, "-XX:+UseSerialGC",
                        "field .20 of .* in Old region .* in Eden region .* card is clean");
}

TEST(FaultInjection, StoreBufferForAYoungTarget) {
  expect_fault_detected(store_old_to_young, "-XX:+UseG1GC",
                        "field .20 of .* in Old region .* in Eden region .* not in the young set");
}

TEST(FaultInjection, StoreBufferForAHumongousTarget) {
  const auto scenario = [](TestHeap& fixture, bool inject_fault) {
    fixture.roots[0] = fixture.self.allocate_node();
    fixture.self.collect_full();
    const Ref humongous = fixture.self.allocate_byte_array(kMiB);
    store_with_optional_barrier(fixture, get_node_slot(fixture.roots[0]), humongous, inject_fault);
    fixture.self.collect_young();
  };
  expect_fault_detected(scenario, "-XX:+UseG1GC", "Humongous region .* not in the remembered set");
}

// Starts marking, and calls `unlink_object` before the marker runs. Its result is stored in a young object.
void unlink_during_marking(TestHeap& fixture, base::FunctionRef<Ref()> unlink_object) {
  {
    const SafepointScope safepoint_scope(fixture.runtime.get_parts(), fixture.self, "Test");
    fixture.runtime.get_parts().collector->collect({});
    ASSERT_EQ(SatbBarrierSet::get_thread_state(fixture.self).marking_state, kSatbMarking);
    fixture.roots[1] = fixture.self.allocate_node();
    fixture.self.store_field(get_node_slot(fixture.roots[1]), unlink_object());
  }
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
}

const std::string kAlwaysMarkingOptions = "-XX:InitiatingHeapOccupancyPercent=0 -XX:+ExplicitGCInvokesConcurrent";

TEST(FaultInjection, SatbBarrier) {
  const auto scenario = [](TestHeap& fixture, bool inject_fault) {
    fixture.self.grow_list(fixture.roots[0], 2);
    unlink_during_marking(fixture, [&] {
      const Ref second = get_node_slot(fixture.roots[0]).load_raw();
      store_with_optional_barrier(fixture, get_node_slot(fixture.roots[0]), {}, inject_fault);
      return second;
    });
  };
  expect_fault_detected(scenario, kAlwaysMarkingOptions, "reachable but was not marked");
}

TEST(FaultInjection, WeakLoadBarrier) {
  const auto scenario = [](TestHeap& fixture, bool inject_fault) {
    fixture.roots[1] = fixture.self.allocate_node();
    fixture.roots[0] = fixture.self.allocate_reference(fixture.self.classes.weak, fixture.roots[1]);
    fixture.self.collect_full();
    fixture.roots[1] = {};
    const auto get_referent_slot = [&] { return fixture.roots[0].get_slot(kReferentOffset); };
    unlink_during_marking(fixture, [&] {
      return inject_fault ? get_referent_slot().load_raw() : load_weak(fixture.self, get_referent_slot());
    });
  };
  expect_fault_detected(scenario, kAlwaysMarkingOptions, "reachable but was not marked");
}

TEST(FaultInjection, ThreadRoots) {
  const auto scenario = [](TestHeap& fixture, bool inject_fault) {
    fixture.roots[0] = fixture.self.allocate_node();
    fixture.runtime.drop_thread_roots = inject_fault;
    fixture.self.collect_young();
    fixture.runtime.drop_thread_roots = false;
    fixture.self.collect_young();
  };
  expect_fault_detected(scenario, "", "the root at .* header 0xdbdbdbdbdbdbdbdb|the root at .* its region is free");
}

TEST(FaultInjection, EachVerifyFlagDetectsADanglingRoot) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto collect_with_dangling_root = [](const std::string& options) {
    TestHeap fixture(options + " -Xms32m -Xmx32m -XX:+PoisonFreedRegions");
    fixture.roots[0] = fixture.self.allocate_node();
    fixture.runtime.drop_thread_roots = true;
    fixture.self.collect_young();
    fixture.runtime.drop_thread_roots = false;
    fixture.self.collect_young();
  };
  EXPECT_DEATH(collect_with_dangling_root("-XX:+VerifyBeforeGC"), "verification failed before");
  const auto collect_without_root_barrier = [] {
    TestHeap fixture("-Xms32m -Xmx32m -XX:+VerifyAfterGC");
    Slot(fixture.heap.make_root_table(RootStrength::kStrong).add_root({})).store_raw(fixture.self.allocate_node());
    fixture.self.collect_young();
  };
  EXPECT_DEATH(collect_without_root_barrier(), "verification failed after");
}

TEST(FaultInjection, VerifyDuringGcDetectsAnUnmarkedObject) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto unlink_without_barrier = [] {
    TestHeap fixture(kAlwaysMarkingOptions + " -Xms32m -Xmx32m -XX:+VerifyDuringGC");
    fixture.self.grow_list(fixture.roots[0], 2);
    unlink_during_marking(fixture, [&] {
      const Ref second = get_node_slot(fixture.roots[0]).load_raw();
      get_node_slot(fixture.roots[0]).store_raw({});
      return second;
    });
  };
  EXPECT_DEATH(unlink_without_barrier(), "verification failed during");
}

TEST(FaultInjection, PoisonOverwritesAFreedObject) {
  for (const bool is_poisoned : {true, false}) {
    TestHeap fixture(std::string("-Xms32m -Xmx32m ") + (is_poisoned ? "-XX:+PoisonFreedRegions" : ""));
    const Ref garbage = fixture.self.allocate_node();
    fixture.self.collect_young();
    EXPECT_EQ(*garbage.get_address() == regions::RegionTable::kPoison, is_poisoned);
  }
}

template <RootStrength kStrength>
void store_into_root_table(TestHeap& fixture, bool inject_fault) {
  RootTable& table = fixture.heap.make_root_table(kStrength);
  Ref* const slot = table.add_root({});
  fixture.roots[0] = fixture.self.allocate_node();
  inject_fault ? Slot(slot).store_raw(fixture.roots[0]) : table.store_root(slot, fixture.roots[0]);
  fixture.self.collect_young();
}

TEST(FaultInjection, StrongTable) {
  expect_fault_detected(store_into_root_table<RootStrength::kStrong>, "", "the root at .* its region is free");
}
TEST(FaultInjection, WeakTable) {
  expect_fault_detected(store_into_root_table<RootStrength::kWeak>, "", "the root at .* its region is free");
}
TEST(FaultInjection, WeakInMarkingTable) {
  expect_fault_detected(store_into_root_table<RootStrength::kWeakInMarking>, "", "the root at .* its region is free");
}

}  // namespace
}  // namespace tessera::gc::testing
