// What every registered collector must do, with the heap verified around each pause.
#include <random>
#include <thread>

#include "gc/object/class_ids.h"
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

class EachCollector : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string make_options(const std::string& extra_options = "") {
    return GetParam() + kVerifyOptions +
           "-Xms32m -Xmx32m -Xmn4m -XX:ParallelGCThreads=3 -XX:-UseDynamicNumberOfGCThreads " + extra_options;
  }
};

std::vector<Ref> drain_pending_references(TestHeap& fixture) {
  std::vector<Ref> pending;
  while (fixture.heap.has_pending_references()) {
    for (Ref next = fixture.heap.take_pending_references(fixture.self); next;
         next = next.get_slot(kDiscoveredOffset).load_raw()) {
      pending.push_back(next);
    }
  }
  return pending;
}

TEST_P(EachCollector, PreservesALongListAcrossCollections) {
  TestHeap fixture(make_options());
  ASSERT_TRUE(fixture.self.grow_list(fixture.roots[0], 100'000));
  fixture.self.allocate_garbage(64 * kMiB);
  fixture.self.collect_full();
  EXPECT_EQ(sum_list_values(fixture.roots[0]), 100'000LL * 100'001 / 2);
  EXPECT_LT(fixture.heap.get_used_bytes(), 100'000 * kNodeBytes + kMiB);
  EXPECT_GE(fixture.self.get_allocated_bytes(), 64 * kMiB + 100'000 * kNodeBytes);
}

TEST_P(EachCollector, KeepsHashAndLockBitsAcrossMoves) {
  TestHeap fixture(make_options());
  fixture.roots[0] = fixture.self.allocate_node();
  *fixture.roots[0].get_header_address() =
      fixture.roots[0].get_header().copy_with_hash(0x7654321).bits | Header::kLocked;
  for (int round = 0; round < 17; ++round) fixture.self.collect_young();
  fixture.self.collect_full();
  EXPECT_EQ(fixture.roots[0].get_header().get_hash(), 0x7654321U);
  EXPECT_NE(fixture.roots[0].get_header().bits & Header::kLocked, 0U);
}

TEST_P(EachCollector, ReturnsNullOnlyWhenFullAndThenRecovers) {
  TestHeap fixture(make_options("-Xms8m -Xmx8m -Xmn2m"));
  EXPECT_FALSE(fixture.self.allocate_byte_array(64 * kMiB));
  EXPECT_FALSE(fixture.self.grow_list(fixture.roots[0], INT32_MAX));
  EXPECT_GT(fixture.heap.get_used_bytes(), 3 * kMiB);
  fixture.roots[0] = {};
  EXPECT_TRUE(fixture.self.allocate_byte_array(3 * kMiB));
}

TEST_P(EachCollector, CompactsHumongousObjectsAndReturnsZeroedMemory) {
  TestHeap fixture(make_options());
  fixture.roots[0] = fixture.self.allocate_ref_array(24);
  for (std::size_t index = 0; index < 24; ++index) {
    const Ref byte_array = fixture.self.allocate_byte_array(kMiB - kArrayBase);
    ASSERT_TRUE(byte_array);
    std::fill_n(byte_array.get_elements<char>(), byte_array.get_length(), index + 1);
    fixture.self.store_field(fixture.roots[0].get_element_slot(index), byte_array);
  }
  for (std::size_t index = 0; index < 24; index += 2)
    fixture.self.store_field(fixture.roots[0].get_element_slot(index), {});
  const Ref large_array = fixture.self.allocate_byte_array(14 * kMiB);
  ASSERT_TRUE(large_array);
  EXPECT_EQ(
      std::count(large_array.get_elements<char>(), large_array.get_elements<char>() + large_array.get_length(), 0),
      large_array.get_length());
  for (std::size_t index = 1; index < 24; index += 2) {
    const Ref byte_array = fixture.roots[0].get_element_slot(index).load_raw();
    EXPECT_EQ(std::count(byte_array.get_elements<char>(), byte_array.get_elements<char>() + byte_array.get_length(),
                         index + 1),
              byte_array.get_length());
  }
}

TEST_P(EachCollector, DoesNotMoveAPinnedObject) {
  TestHeap fixture(make_options());
  fixture.self.allocate_garbage(kMiB);
  const Ref pinned = fixture.roots[0] = fixture.self.allocate_node(7);
  fixture.heap.pin_object(pinned);
  fixture.self.allocate_garbage(16 * kMiB);
  fixture.heap.collect_garbage(fixture.self, Cause::kMetadataClearSoft);
  EXPECT_EQ(fixture.roots[0], pinned);
  EXPECT_EQ(get_node_value(pinned), 7);
  fixture.heap.unpin_object(pinned);
}

TEST_P(EachCollector, SurvivesFailedEvacuations) {
  TestHeap fixture(make_options("-XX:GCStressEvacuationFailure=100"));
  run_cache_workload(fixture.self, 2000, 20'000);
  EXPECT_TRUE(std::ranges::any_of(fixture.pauses.get_events(), &PauseEvent::evacuation_failed));
  EXPECT_EQ(sum_list_values(fixture.roots[1]), 36);
}

TEST_P(EachCollector, InitializingStoresMaySkipTheBarrier) {
  TestHeap fixture(make_options());
  fixture.roots[0] = fixture.self.allocate_node(5);
  fixture.roots[1] = fixture.self.allocate_ref_array(200'000);
  fixture.roots[1].get_element_slot(kUnbarrieredElements - 1).store_raw(std::exchange(fixture.roots[0], {}));
  fixture.self.collect_young();
  EXPECT_EQ(get_node_value(fixture.roots[1].get_element_slot(kUnbarrieredElements - 1).load_raw()), 5);
}

// Markings and mixed pauses must all find the references that only a bulk copy has moved.
TEST_P(EachCollector, TracesReferencesCopiedWithinOldArrays) {
  TestHeap fixture(
      make_options("-XX:InitiatingHeapOccupancyPercent=0 -XX:G1HeapWastePercent=0 -XX:MaxTenuringThreshold=1 "
                   "-XX:CMSInitiatingOccupancyFraction=0 -Xmn512k"));
  std::array<std::vector<std::int64_t>, 2> shadow_lists{std::vector<std::int64_t>(3000),
                                                        std::vector<std::int64_t>(40'000)};
  for (std::size_t list_index = 0; list_index < shadow_lists.size(); ++list_index)
    fixture.roots[list_index] = fixture.self.allocate_ref_array(shadow_lists[list_index].size());
  std::minstd_rand random;
  for (std::int64_t value = 1; value < 20'000; ++value) {
    const std::size_t list_index = value % 16 == 0 ? 1 : 0;
    std::vector<std::int64_t>& shadow_list = shadow_lists[list_index];
    const std::size_t removed_index = random() % shadow_list.size();
    const std::size_t inserted_index = random() % shadow_list.size();
    fixture.self.allocate_garbage(kKiB);
    const Ref element = fixture.self.allocate_byte_array(value % 4000 == 0 ? 200 * kKiB : 500);
    element.get_field<std::int64_t>(kArrayBase) = value;
    const Ref array = fixture.roots[list_index];
    if (removed_index < inserted_index)
      copy_refs(fixture.self, array.get_element_slot(removed_index + 1), array.get_element_slot(removed_index),
                inserted_index - removed_index);
    if (inserted_index < removed_index)
      copy_refs(fixture.self, array.get_element_slot(inserted_index), array.get_element_slot(inserted_index + 1),
                removed_index - inserted_index);
    fixture.self.store_field(array.get_element_slot(inserted_index), element);
    shadow_list.erase(shadow_list.begin() + removed_index);
    shadow_list.insert(shadow_list.begin() + inserted_index, value);
    if (value % 2000 == 0) fixture.heap.collect_garbage(fixture.self, Cause::kMetadataThreshold);
  }
  for (std::size_t list_index = 0; list_index < shadow_lists.size(); ++list_index) {
    for (std::size_t index = 0; index < shadow_lists[list_index].size(); ++index) {
      const Ref element = fixture.roots[list_index].get_element_slot(index).load_raw();
      ASSERT_EQ(element ? element.get_field<std::int64_t>(kArrayBase) : 0, shadow_lists[list_index][index]);
    }
  }
}

TEST_P(EachCollector, ClearsWeakThenFinalThenPhantomReferences) {
  for (const auto collect : {&MockThread::collect_young, &MockThread::collect_full}) {
    TestHeap fixture(make_options());
    auto& [object, weak, final, phantom, unused_0, unused_1, unused_2, unused_3] = fixture.roots;
    object = fixture.self.allocate_node(9);
    weak = fixture.self.allocate_reference(fixture.self.classes.weak, object);
    final = fixture.self.allocate_reference(fixture.self.classes.final, object);
    phantom = fixture.self.allocate_reference(fixture.self.classes.phantom, object);
    (fixture.self.*collect)();
    EXPECT_EQ(get_referent(weak), object);
    EXPECT_FALSE(fixture.heap.has_pending_references());

    object = {};
    (fixture.self.*collect)();
    EXPECT_FALSE(get_referent(weak));
    EXPECT_EQ(get_node_value(get_referent(final)), 9);
    EXPECT_EQ(get_referent(phantom), get_referent(final));
    EXPECT_EQ(drain_pending_references(fixture).size(), 2U);

    clear_referent(fixture.self, final);
    (fixture.self.*collect)();
    EXPECT_EQ(drain_pending_references(fixture), std::vector{phantom});
  }
}

TEST_P(EachCollector, ClearsSoftReferencesWhenIdleOrOutOfMemory) {
  TestHeap fixture(make_options("-XX:SoftRefLRUPolicyMSPerMB=10"));
  for (const bool is_cleared_by_age : {true, false}) {
    fixture.runtime.soft_clock_ms = 0;
    fixture.roots[0] = fixture.self.allocate_node();
    fixture.roots[0] = fixture.self.allocate_reference(fixture.self.classes.soft, fixture.roots[0]);
    fixture.self.collect_full();
    EXPECT_TRUE(get_referent(fixture.roots[0]));
    if (is_cleared_by_age) {
      fixture.runtime.soft_clock_ms = 1000;
      fixture.self.collect_full();
    } else {
      EXPECT_FALSE(fixture.self.allocate_byte_array(40 * kMiB));
    }
    EXPECT_FALSE(get_referent(fixture.roots[0]));
  }
}

TEST_P(EachCollector, TreatsRootTablesByTheirStrength) {
  TestHeap fixture(make_options());
  RootTable& weak_table = fixture.heap.make_root_table(RootStrength::kWeak);
  const Ref* const strong = fixture.heap.make_root_table(RootStrength::kStrong).add_root(fixture.self.allocate_node(1));
  const Ref* const weak_in_marking =
      fixture.heap.make_root_table(RootStrength::kWeakInMarking).add_root(fixture.self.allocate_node(2));
  const Ref* const weak_to_live = weak_table.add_root(*strong);
  std::vector<const Ref*> weak_to_dead(500);
  for (const Ref*& slot : weak_to_dead) slot = weak_table.add_root(fixture.self.allocate_node());
  fixture.self.collect_young();
  for (const Ref* slot : weak_to_dead) EXPECT_FALSE(*slot);
  EXPECT_EQ(get_node_value(*weak_in_marking), 2);
  fixture.self.collect_full();
  EXPECT_FALSE(*weak_in_marking);
  EXPECT_EQ(*weak_to_live, *strong);
  EXPECT_EQ(get_node_value(*strong), 1);
}

TEST_P(EachCollector, KeepsAClassWhileItHasInstancesOrRunningCode) {
  TestHeap fixture(make_options());
  Ref* const mirror = fixture.heap.make_root_table(RootStrength::kWeakInMarking).add_root(fixture.self.allocate_node());
  const ClassId id = register_layout({.fixed_bytes = 16, .mirror_slot = mirror});
  fixture.roots[0] = fixture.self.allocate_object(id);
  fixture.self.collect_full();
  EXPECT_TRUE(*mirror);
  fixture.roots[0] = {};
  fixture.self.running_class = mirror;
  fixture.self.collect_full();
  EXPECT_TRUE(*mirror);
  fixture.self.running_class = nullptr;
  fixture.self.collect_full();
  EXPECT_FALSE(*mirror);
  EXPECT_EQ(fixture.runtime.unload_count, 3);

  retire_layout(id);
  fixture.self.collect_full();
  EXPECT_EQ(register_layout({.fixed_bytes = 8}), id);
}

TEST_P(EachCollector, ExpandsAndShrinksTheHeap) {
  TestHeap fixture(GetParam() + " -Xms8m -Xmx128m -XX:MaxHeapFreeRatio=70 -XX:-UseAdaptiveSizePolicy");
  if (!active_barrier_set->fast_paths.has_store_barrier())
    GTEST_SKIP() << "a collector without generations has fixed spaces";
  EXPECT_LE(fixture.heap.get_committed_bytes(), 8 * kMiB);
  ASSERT_TRUE(fixture.self.grow_list(fixture.roots[0], 32 * kMiB / kNodeBytes));
  EXPECT_GE(fixture.heap.get_committed_bytes(), 32 * kMiB);
  fixture.roots[0] = {};
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
  EXPECT_LE(fixture.heap.get_committed_bytes(), 8 * kMiB);
  while (fixture.runtime.get_parts().regions.has_excess_resident_memory()) std::this_thread::yield();
  EXPECT_LE(fixture.runtime.get_parts().regions.get_resident_free_bytes(), 9 * kMiB);
}

TEST_P(EachCollector, CountsCollectionsAndUsageForTheBeans) {
  TestHeap fixture(make_options("-XX:+DisableExplicitGC"));
  fixture.self.grow_list(fixture.roots[0], 50'000);
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
  EXPECT_EQ(fixture.heap.get_bean_status(kOldBean).collection_count, 0U);
  fixture.self.collect_full();
  const BeanStatus bean = fixture.heap.get_bean_status(kOldBean);
  EXPECT_EQ(bean.collection_count, 1U);
  EXPECT_EQ(bean.last_collection.cause, Cause::kDiagnosticCommand);
  EXPECT_EQ(bean.last_collection.usage_after[kEdenPool].used, 0);
  EXPECT_GT(fixture.heap.get_pool_status(kEdenPool).peak.used, 0);
  EXPECT_LE(fixture.heap.get_committed_bytes(), fixture.heap.get_max_bytes());

  std::size_t object_count = 0;
  VmOperationScope(fixture.heap, fixture.self).for_each_object([&](Ref) { ++object_count; });
  EXPECT_EQ(object_count, 50'000U);
}

TEST_P(EachCollector, StopsThreadsThatSpinBlockStartAndEnd) {
  TestHeap fixture(make_options("-XX:+GCStressDelays"));
  std::atomic<bool> is_done = false;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      while (!is_done) {
        MockThread mutator(fixture.runtime);
        mutator.grow_list(mutator.roots[0], 100);
        for (int iteration = 0; iteration < 1000; ++iteration) {
          if (mutator.is_poll_requested()) mutator.block_at_safepoint();
          if (iteration % 100 == 0) (BlockedScope(mutator), std::this_thread::yield());
        }
        EXPECT_EQ(sum_list_values(mutator.roots[0]), 5050);
      }
    });
  }
  for (int round = 0; round < 30; ++round) fixture.self.collect_young();
  is_done = true;
  const BlockedScope blocked(fixture.self);
  threads.clear();
}

TEST_P(EachCollector, ResetsTheEpochsBeforeTheyOverflow) {
  TestHeap fixture(make_options());
  run_cache_workload(fixture.self, 1000, 1000);
  fixture.self.collect_full();
  RegionTable& table = fixture.runtime.get_parts().regions;
  table.advance_epoch(regions::RememberedSlot::kEpochLimit - 1030);
  for (int round = 0; round < 8; ++round) {
    run_cache_workload(fixture.self, 1000, 100);
    fixture.self.collect_young();
  }
  EXPECT_LT(table.epoch(), 100U);
}

INSTANTIATE_TEST_SUITE_P(All, EachCollector, ::testing::ValuesIn(get_collector_options()),
                         [](const auto& test) { return test.param.substr(std::string_view("-XX:+Use").size()); });

// A compaction moves objects into regions that are still tagged free.
TEST(Pager, DiscardsNoRegionDuringAPause) {
  TestHeap fixture("-XX:+UseSerialGC -Xms16m -Xmx16m -XX:+AlwaysPreTouch");
  HeapParts& parts = fixture.runtime.get_parts();
  {
    const SafepointScope safepoint_scope(parts, fixture.self, "Test");
    const Pause pause(parts, PauseKind::kFull, Cause::kNone);
    parts.regions.set_capacity(8 * kMiB);
    EXPECT_FALSE(parts.pager.discard_next_region());
    EXPECT_EQ(parts.regions.get_resident_free_bytes(), 16 * kMiB);
  }
  while (parts.pager.discard_next_region()) {
  }
  EXPECT_EQ(parts.regions.get_resident_free_bytes(), 8 * kMiB);
}

TEST(Pretenuring, UsesEdenWhileTheOldGenerationIsFull) {
  TestHeap fixture("-XX:+UseSerialGC -Xms16m -Xmx16m -Xmn8m -XX:PretenureSizeThreshold=256");
  ASSERT_TRUE(fixture.self.grow_list(fixture.roots[0], 10 * kMiB / kNodeBytes));
  fixture.self.collect_full();
  const std::ptrdiff_t full_count = fixture.pauses.count_pauses(PauseKind::kFull);
  for (int index = 0; index < 20; ++index) ASSERT_TRUE(fixture.self.allocate_byte_array(kKiB));
  EXPECT_EQ(fixture.pauses.count_pauses(PauseKind::kFull), full_count);
}

TEST(Workers, RunEachTaskOnce) {
  MockRuntime runtime("-Xmx8m -XX:ParallelGCThreads=4");
  for (unsigned job = 0; job < 2000; ++job) {
    const unsigned task_count = 1 + job % 4;
    std::atomic<unsigned> sum = 0;
    runtime.get_parts().workers.run_tasks(task_count, [&](unsigned worker) { sum += 1U << worker; });
    ASSERT_EQ(sum, (1U << task_count) - 1);
  }
}

TEST(Epsilon, NeverCollects) {
  TestHeap fixture("-XX:+UseEpsilonGC -Xmx8m");
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
  fixture.self.allocate_garbage(8 * kMiB);
  EXPECT_FALSE(fixture.self.allocate_byte_array(kKiB));
  EXPECT_TRUE(fixture.pauses.get_events().empty());
}

}  // namespace
}  // namespace tessera::gc::testing
