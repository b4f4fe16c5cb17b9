// What Serial, ParNew, Parallel and CMS do with humongous objects, and CMS with an interrupted cycle.
#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>

#include "gc/object/class_ids.h"
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

// Regions have 256 KB, eden 8 MB and a survivor space 1 MB.
const std::string kHeapOptions = kVerifyOptions +
                                 "-Xms32m -Xmx32m -Xmn10m -XX:SurvivorRatio=8 -XX:-UseAdaptiveSizePolicy "
                                 "-XX:ParallelGCThreads=3 -XX:-UseDynamicNumberOfGCThreads ";
constexpr std::size_t kHumongousLength = 100'000;  // an array of two regions

class EachGenerationalCollector : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string make_options(const std::string& extra_options = "") {
    return "-XX:+Use" + GetParam() + kHeapOptions + extra_options;
  }
};

std::size_t get_used_bytes(TestHeap& fixture, Pool pool) { return fixture.heap.get_pool_status(pool).usage.used; }

TEST_P(EachGenerationalCollector, AgesAndPromotesAHumongousObjectInPlace) {
  TestHeap fixture(make_options("-XX:MaxTenuringThreshold=2"));
  const Ref array = fixture.roots[0] = fixture.self.allocate_ref_array(kHumongousLength);
  const std::size_t bytes = get_object_bytes(array);
  for (const Pool expected_pool : {kEdenPool, kSurvivorPool, kSurvivorPool, kOldPool}) {
    EXPECT_EQ(get_used_bytes(fixture, expected_pool), bytes);
    EXPECT_EQ(fixture.heap.get_used_bytes(), bytes);
    EXPECT_EQ(is_young(array), expected_pool != kOldPool);
    fixture.self.collect_young();
  }
  EXPECT_EQ(fixture.roots[0], array);
  EXPECT_EQ(fixture.pauses.get_events()[2].promoted_bytes, bytes);
}

TEST_P(EachGenerationalCollector, FreesACycleOfYoungHumongousObjects) {
  TestHeap fixture(make_options());
  auto& [first, second, weak, unused_0, unused_1, unused_2, unused_3, unused_4] = fixture.roots;
  first = fixture.self.allocate_ref_array(kHumongousLength);
  second = fixture.self.allocate_ref_array(kHumongousLength);
  fixture.self.store_field(first.get_element_slot(kHumongousLength - 1), second);
  fixture.self.store_field(second.get_element_slot(0), first);
  weak = fixture.self.allocate_reference(fixture.self.classes.weak, first);
  first = second = {};
  fixture.self.collect_young();
  EXPECT_EQ(fixture.runtime.get_parts().regions.get_humongous_bytes(), 0U);
  EXPECT_FALSE(get_referent(weak));
}

// An old object refers to the array, and the array always to a new object, before and after its promotion.
TEST_P(EachGenerationalCollector, RemembersReferencesToAndFromAYoungHumongousObject) {
  TestHeap fixture(make_options("-XX:MaxTenuringThreshold=3"));
  fixture.roots[0] = fixture.self.allocate_node();
  fixture.self.collect_full();
  const Ref array = fixture.self.allocate_ref_array(kHumongousLength);
  fixture.self.store_field(get_node_slot(fixture.roots[0]), array);
  for (std::int64_t round = 1; round <= 8; ++round) {
    fixture.self.store_field(array.get_element_slot(kHumongousLength / round - 1), fixture.self.allocate_node(round));
    fixture.self.collect_young();
  }
  EXPECT_FALSE(is_young(array));
  for (std::int64_t round = 1; round <= 8; ++round) {
    EXPECT_EQ(get_node_value(array.get_element_slot(kHumongousLength / round - 1).load_raw()), round);
  }
}

TEST_P(EachGenerationalCollector, ScansOnlyTheHeaderOfAnUninitializedHumongousObject) {
  TestHeap fixture(make_options());
  HeapParts& parts = fixture.runtime.get_parts();
  const Block block = parts.collector->allocate_humongous(9 * kMiB, false);
  std::fill(block.start, block.end, RegionTable::kPoison);
  *Ref::at(block.start).get_header_address() = Header::make_initial(kFillerWord).bits;
  active_barrier_set->apply_store_barrier(fixture.self, Ref::at(block.start).get_slot(kMiB), {}, {});
  fixture.self.collect_young();
  EXPECT_EQ(get_used_bytes(fixture, kOldPool), 9 * kMiB);
}

TEST_P(EachGenerationalCollector, LeavesSpaceForTheHandlerOfOutOfMemoryError) {
  TestHeap fixture(make_options("-Xms8m -Xmx8m -Xmn2m -XX:-UseGCOverheadLimit"));
  EXPECT_FALSE(fixture.self.grow_list(fixture.roots[0], INT32_MAX));
  EXPECT_TRUE(fixture.self.grow_list(fixture.roots[1], 1000));
  EXPECT_GT(fixture.heap.get_used_bytes(), fixture.heap.get_max_bytes() - 128 * kKiB);
}

INSTANTIATE_TEST_SUITE_P(All, EachGenerationalCollector,
                         ::testing::Values("SerialGC", "ParNewGC", "ParallelGC", "ConcMarkSweepGC"),
                         [](const auto& test) { return test.param; });

// Once armed, blocks the concurrent thread at the start or end of a phase until another thread has collected.
class PhaseBreakpoint final : public Listener {
 public:
  PhaseBreakpoint(std::string_view phase_name, bool is_at_end) : phase_name_(phase_name), is_at_end_(is_at_end) {}

  void on_concurrent_phase(const ConcurrentEvent& phase) override {
    if (phase.name != phase_name_ || (phase.end != 0) != is_at_end_) return;
    const HeapParts* const parts = armed_parts_.exchange(nullptr);
    if (parts == nullptr) return;
    const std::uint64_t collection_count = parts->collection_count;
    is_reached_ = true;
    while (parts->collection_count == collection_count) std::this_thread::yield();
  }

  void wait_until_reached(TestHeap& fixture) {
    is_reached_ = false;
    armed_parts_ = &fixture.runtime.get_parts();
    const BlockedScope blocked(fixture.self);
    while (!is_reached_) std::this_thread::yield();
  }

 private:
  const std::string_view phase_name_;
  const bool is_at_end_;
  std::atomic<const HeapParts*> armed_parts_ = nullptr;
  std::atomic<bool> is_reached_ = false;
};

void wait_for_two_cycles(TestHeap& fixture) {
  const BlockedScope blocked(fixture.self);
  const std::uint64_t expected_count = fixture.heap.get_bean_status(kOldBean).collection_count + 2;
  while (fixture.heap.get_bean_status(kOldBean).collection_count < expected_count) std::this_thread::yield();
}

// The parameters are a phase, whether the collection comes at its end, and whether it is a full one.
class CmsStage : public ::testing::TestWithParam<std::tuple<const char*, bool, bool>> {};

TEST_P(CmsStage, ACollectionLeavesTheNextCyclesCorrect) {
  const auto [phase_name, is_at_end, is_full] = GetParam();
  PhaseBreakpoint breakpoint(phase_name, is_at_end);
  TestHeap fixture("-XX:+UseConcMarkSweepGC" + kHeapOptions +
                   "-XX:CMSInitiatingOccupancyFraction=0 -XX:CMSWaitDuration=1 -XX:CMSMaxAbortablePrecleanTime=1 "
                   "-XX:MaxTenuringThreshold=0");
  fixture.heap.add_listener(breakpoint);
  auto& [list, array, weak, garbage, unused_0, unused_1, unused_2, unused_3] = fixture.roots;
  fixture.self.grow_list(list, 1000);
  fixture.self.grow_list(garbage, 1000);
  weak = fixture.self.allocate_reference(fixture.self.classes.weak, garbage);
  fixture.self.collect_full();
  // Only a young humongous object refers to the list, and eden is large enough for an abortable preclean.
  array = fixture.self.allocate_ref_array(kHumongousLength);
  fixture.self.store_field(array.get_element_slot(kHumongousLength - 1), std::exchange(list, {}));
  fixture.self.allocate_garbage(3 * kMiB);

  breakpoint.wait_until_reached(fixture);
  garbage = {};
  is_full ? fixture.self.collect_full() : fixture.self.collect_young();
  wait_for_two_cycles(fixture);
  EXPECT_FALSE(is_young(array));
  EXPECT_EQ(sum_list_values(array.get_element_slot(kHumongousLength - 1).load_raw()), 500'500);
  EXPECT_FALSE(get_referent(weak));
  EXPECT_LT(get_used_bytes(fixture, kOldPool), get_object_bytes(array) + 1000 * kNodeBytes + kKiB);
}

INSTANTIATE_TEST_SUITE_P(All, CmsStage,
                         ::testing::Combine(::testing::Values("Concurrent Mark", "Concurrent Preclean",
                                                              "Concurrent Abortable Preclean", "Concurrent Sweep",
                                                              "Concurrent Reset"),
                                            ::testing::Bool(), ::testing::Bool()));

}  // namespace
}  // namespace tessera::gc::testing
