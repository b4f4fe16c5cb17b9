// G1's cycle, its flags and its policies. Tests that depend on pause times give the policy synthetic measurements.
#include <gmock/gmock.h>

#include "gc/barrier/satb_barrier_set.h"
#include "gc/g1/flags.h"
#include "gc/g1/policy.h"
#include "gc/g1/rebuild.h"
#include "gc/object/scan.h"
#include "gc/replay/replay.h"
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

using ::testing::AllOf;
using ::testing::Gt;
using ::testing::Le;

const std::string kG1Options = "-Xms32m -Xmx32m -Xmn2m -XX:+ExplicitGCInvokesConcurrent -XX:-G1PromoteInPlace ";

// Leaves old regions that are half garbage, and a finished cycle.
void make_candidates(TestHeap& fixture) {
  run_cache_workload(fixture.self, 20'000, 30'000);
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
}

class EachPolicy : public ::testing::TestWithParam<std::string> {};

TEST_P(EachPolicy, ReclaimsOldRegionsByMixedPausesAndReplaysExactly) {
  const TemporaryFile file("events");
  {
    TestHeap fixture(kG1Options + kVerifyOptions + "-XX:ConcGCThreads=2 -XX:G1HeapWastePercent=0 -XX:EventLog=" +
                     file.path + " -XX:G1Policy=" + GetParam());
    make_candidates(fixture);
    const std::int64_t used_bytes_before = fixture.heap.get_pool_status(kOldPool).usage.used;
    for (int round = 0; round < 8; ++round) fixture.self.collect_young();
    EXPECT_LT(fixture.heap.get_pool_status(kOldPool).usage.used, used_bytes_before);
    EXPECT_GT(fixture.pauses.count_pauses(PauseKind::kMixed), 0);
    EXPECT_EQ(fixture.pauses.count_pauses(PauseKind::kFull), 0);
  }
  std::ostringstream out;
  std::istringstream truncated_log(file.read_text() + "{\"type\":\"pau");
  const ReplaySummary summary = replay_event_log(truncated_log, "", out);
  EXPECT_GT(summary.decision_count, 20U);
  EXPECT_EQ(summary.mismatch_count, 0U) << out.str();
  std::istringstream complete_log(file.read_text());
  EXPECT_GT(replay_event_log(complete_log, GetParam() == "classic" ? "default" : "classic", out).mismatch_count, 0U);
}

std::vector<std::string> get_policy_names() {
  std::vector<std::string> names;
  for (const auto& [name, factory] : get_policy_registry()) names.push_back(name);
  return names;
}
INSTANTIATE_TEST_SUITE_P(All, EachPolicy, ::testing::ValuesIn(get_policy_names()));

TEST(G1, LimitsOldRegionsPerMixedPause) {
  const auto measure_mixed_copied_bytes = [](const std::string& options) {
    TestHeap fixture(kG1Options + "-XX:G1HeapWastePercent=0 -XX:MaxGCPauseMillis=100000 " + options);
    make_candidates(fixture);
    fixture.self.collect_young();
    fixture.runtime.get_parts().reporter.publish_events();
    const PauseEvent mixed_pause = fixture.pauses.get_events().back();
    return mixed_pause.kind == PauseKind::kMixed ? mixed_pause.copied_bytes : 0;
  };
  EXPECT_THAT(measure_mixed_copied_bytes("-XX:G1OldCSetRegionThresholdPercent=1"), AllOf(Gt(0U), Le(256 * kKiB)));
  EXPECT_GT(measure_mixed_copied_bytes(""), 256 * kKiB);
}

TEST(G1, ReplayRejectsInvalidLogs) {
  std::ostringstream out;
  std::istringstream text("[0.005s][info][gc] Using G1\n");
  EXPECT_THROW(replay_event_log(text, "", out), std::runtime_error);
  for (const std::string settings : {"{}", R"({"region_bytes":1e300})"}) {
    std::istringstream corrupt_log(R"({"format":1,"policy":"default","settings":)" + settings + "}\n");
    EXPECT_THROW(replay_event_log(corrupt_log, "", out), std::runtime_error) << settings;
  }
}

TEST(G1, StartsMarkingAtExactlyTheThresholdThatWasSet) {
  for (const int percent : {20, 60}) {
    TestHeap fixture(kG1Options +
                     "-XX:MaxTenuringThreshold=0 -XX:InitiatingHeapOccupancyPercent=" + std::to_string(percent));
    fixture.self.grow_list(fixture.roots[0], 26 * kMiB / kNodeBytes);
    const auto pauses = fixture.pauses.get_events();
    const auto start_pause = std::ranges::find_if(pauses, [](const PauseEvent& pause) {
      return pause.format_title().find("Concurrent Start") != std::string::npos;
    });
    ASSERT_NE(start_pause, pauses.end());
    const auto get_old_percent = [](const PauseEvent& pause) {
      return pause.before.heap.get_region_count(RegionKind::kOld) * 100.0 / 128;
    };
    EXPECT_GE(get_old_percent(start_pause[0]), percent);
    EXPECT_LT(get_old_percent(start_pause[-1]), percent);
  }
}

TEST(G1, ClearsOldWeakReferencesConcurrently) {
  TestHeap fixture(kG1Options + kVerifyOptions);
  fixture.roots[1] = fixture.self.allocate_node();
  fixture.roots[0] = fixture.self.allocate_reference(fixture.self.classes.weak, fixture.roots[1]);
  fixture.self.collect_full();
  fixture.roots[1] = {};
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
  EXPECT_FALSE(get_referent(fixture.roots[0]));
  EXPECT_EQ(fixture.heap.take_pending_references(fixture.self), fixture.roots[0]);
  EXPECT_EQ(fixture.pauses.count_pauses(PauseKind::kFull), 1);
}

TEST(G1, FreesHumongousObjectsInYoungPauses) {
  for (const bool is_eager : {true, false}) {
    TestHeap fixture(kG1Options + kVerifyOptions + (is_eager ? "" : "-XX:-EagerReclaimHumongous"));
    fixture.roots[0] = fixture.self.allocate_node();
    fixture.self.collect_full();
    for (const std::size_t index : {0, 0, 1}) {
      const Ref array = fixture.self.allocate_ref_array(kMiB / 4 - 4);
      fixture.self.store_field(array.get_element_slot(200'000), array);
      fixture.self.store_field(get_node_slot(fixture.roots[0], index), array);
    }
    fixture.self.collect_young();
    EXPECT_EQ(fixture.runtime.get_parts().regions.get_humongous_bytes(), (is_eager ? 2 : 3) * kMiB);
  }
}

TEST(G1, PromotesAHighSurvivalEdenInPlace) {
  for (const bool is_in_place : {true, false}) {
    TestHeap fixture(kG1Options + kVerifyOptions + (is_in_place ? "-XX:+G1PromoteInPlace" : ""));
    fixture.self.grow_list(fixture.roots[0], 12 * kMiB / kNodeBytes);
    std::size_t copied_bytes = 0;
    for (const PauseEvent& pause : fixture.pauses.get_events()) copied_bytes += pause.copied_bytes;
    EXPECT_EQ(copied_bytes < 8 * kMiB, is_in_place) << copied_bytes;
  }
}

TEST(G1, ProcessesAFullStoreBufferWithoutAllocation) {
  TestHeap fixture(kG1Options);
  fixture.roots[0] = fixture.self.allocate_node();
  fixture.self.collect_full();
  fixture.roots[1] = fixture.self.allocate_node();
  while (fixture.runtime.get_parts().collection_count == 1) {
    fixture.self.store_field(get_node_slot(fixture.roots[0]), fixture.roots[1]);
    fixture.self.store_field(get_node_slot(fixture.roots[0]), {});
    if (fixture.self.is_poll_requested()) fixture.self.block_at_safepoint();
  }
  fixture.runtime.get_parts().reporter.publish_events();
  EXPECT_EQ(fixture.pauses.get_events().back().cause, Cause::kStoreBufferFull);
}

TEST(G1, MarksInPausesWhenTheHeapIsNearlyFull) {
  for (const bool is_assist_enabled : {true, false}) {
    TestHeap fixture(kG1Options + kVerifyOptions +
                     "-XX:G1ReservePercent=50 -XX:InitiatingHeapOccupancyPercent=50 -XX:MaxGCPauseMillis=100000" +
                     (is_assist_enabled ? "" : " -XX:-G1MarkInPauses"));
    fixture.self.grow_list(fixture.roots[0], 10 * kMiB / kNodeBytes);
    fixture.roots[1] = fixture.self.allocate_byte_array(8 * kMiB);
    // The concurrent thread cannot run inside one SafepointScope.
    const SafepointScope safepoint_scope(fixture.runtime.get_parts(), fixture.self, "Test");
    for (int round = 0; round < 3; ++round) fixture.runtime.get_parts().collector->collect({});
    ASSERT_EQ(SatbBarrierSet::get_thread_state(fixture.self).marking_state, kSatbMarking);
    EXPECT_EQ(fixture.runtime.get_parts().mark_bitmap.is_live(fixture.roots[0]), is_assist_enabled);
  }
}

TEST(G1, RebuildFindsEachSlotOfTheLiveObjectsOnce) {
  TestHeap fixture(kG1Options);
  HeapParts& parts = fixture.runtime.get_parts();
  // One region each: a target, and an array that is marked, dead, newer than the marking or humongous.
  const auto allocate_old_array = [&](std::size_t length, bool is_humongous = false) {
    const std::size_t bytes = compute_array_bytes(length, 2);
    Region& region = is_humongous ? *parts.regions.allocate_humongous_regions(bytes)
                                  : *parts.regions.allocate_region(RegionKind::kOld);
    if (!is_humongous) parts.regions.set_top(region, region.bottom + bytes);
    const Ref array = Ref::at(region.bottom);
    *array.get_header_address() = Header::make_initial(fixture.self.classes.ref_array).bits;
    array.get_field<std::int32_t>(kLengthOffset) = static_cast<std::int32_t>(length);
    return array;
  };
  const Ref target = allocate_old_array(10);
  const std::array arrays{target, allocate_old_array(20'000), allocate_old_array(20'000), allocate_old_array(20'000),
                          allocate_old_array(200'000, true)};
  RememberedSets remembered_sets(parts.regions);
  RememberedSetRebuilder rebuilder(parts, remembered_sets);
  remembered_sets.start_remembered_set(parts.regions.get_region(target.get_address()), 1'000'000);
  parts.mark_bitmap.get_bits().set_bit(arrays[1].bits);
  for (const Ref array : arrays) {
    std::ranges::fill(get_tail_refs(array, layout_of(array)), target);
    Region& region = parts.regions.get_region(array.get_address());
    if (array == arrays[1] || array == arrays[2]) parts.mark_bitmap.set_top_at_mark_start(region, region.top);
    rebuilder.add_region(region);
  }
  parts.workers.run_tasks(2, [&](unsigned) {
    while (rebuilder.run_step()) {
    }
  });
  EXPECT_EQ(parts.regions.get_region(target.get_address()).remembered_set.size(), 240'000U);
}

TEST(G1, BuffersNoSlotsForRepeatedCopiesIntoAnOldArray) {
  for (const bool uses_cards : {true, false}) {
    TestHeap fixture(kG1Options + kVerifyOptions + (uses_cards ? "" : "-XX:-G1CopyByCards"));
    constexpr std::size_t kLength = 2000;
    fixture.roots[0] = fixture.self.allocate_ref_array(kLength);
    fixture.self.collect_full();
    fixture.roots[1] = fixture.self.allocate_node(7);
    const Ref array = fixture.roots[0];
    fixture.self.store_field(array.get_element_slot(300), fixture.roots[1]);
    const std::uintptr_t* const initial_buffer_position =
        SatbBarrierSet::get_thread_state(fixture.self).store_buffer.next;
    for (int shift = 0; shift < 100; ++shift)
      copy_refs(fixture.self, array.get_element_slot(0), array.get_element_slot(1), 1999);
    EXPECT_EQ(SatbBarrierSet::get_thread_state(fixture.self).store_buffer.next - initial_buffer_position,
              uses_cards ? 1 : 100);
    fixture.roots[1] = {};
    fixture.self.collect_young();
    EXPECT_EQ(get_node_value(array.get_element_slot(400).load_raw()), 7);
  }
}

TEST(G1, StartsPeriodicMarkingWhenIdle) {
  TestHeap fixture(kG1Options + "-XX:G1PeriodicGCInterval=1");
  const BlockedScope blocked(fixture.self);
  while (fixture.pauses.count_pauses(PauseKind::kCleanup) == 0) usleep(1000);
  EXPECT_EQ(fixture.pauses.get_events().front().cause, Cause::kPeriodic);
}

// A policy for a heap of 1 GB that has seen pauses in which a fifth of eden survived, at about 1 ms for each megabyte.
struct TrainedPolicy {
  explicit TrainedPolicy(const std::string& options, std::int64_t survivor_percent = 30) {
    const MockRuntime runtime("-Xms1g -Xmx1g -XX:ParallelGCThreads=2 -XX:MaxGCPauseMillis=10 " + options);
    policy = make_policy(*g1_policy, make_policy_settings());
    for (int round = 0; round < 30; ++round) {
      heap.time_ns += base::from_ms(50);
      next_plan = policy->plan_next_pause({{.evacuated = true,
                                            .duration_ns = base::from_ms(5),
                                            .eden_bytes = 20 << 20,
                                            .survivor_bytes = 100 << 10,
                                            .eden_live_bytes = 4 << 20,
                                            .survivor_live_bytes = survivor_percent << 10,
                                            .objects = 100'000},
                                           heap});
    }
    CandidateInput input{heap};
    for (std::int64_t index = 0; index < 400; ++index) input.regions.push_back({index, index * 2600, 1000});
    choice = policy->choose_candidates(input);
    PlanInput pause{.heap = heap,
                    .offered = {choice.regions.rbegin(),
                                choice.regions.rbegin() + std::min<std::ptrdiff_t>(std::ssize(choice.regions), 100)}};
    pause.heap.candidates = std::ssize(choice.regions);
    pause.heap.eden_bytes = 4 << 20;
    plan = policy->plan_pause(pause);
  }

  HeapState heap{
      .capacity_bytes = 1 << 30, .free_bytes = 600 << 20, .survivor_bytes = 100 << 10, .old_bytes = 400 << 20};
  std::unique_ptr<G1Policy> policy;
  NextPlan next_plan;
  CandidateChoice choice;
  PausePlan plan;
};

TEST(G1Policy, SizesEdenByTheGoalAndNamesTheBound) {
  EXPECT_EQ(TrainedPolicy("").next_plan.eden_bound, "worst case");
  const NextPlan goal_bound_plan = TrainedPolicy("-XX:G1WorstCasePausePercent=0").next_plan;
  EXPECT_EQ(goal_bound_plan.eden_bound, "goal");
  EXPECT_NEAR(goal_bound_plan.eden_bytes, 24 << 20, 6 << 20);
  EXPECT_LT(TrainedPolicy("-XX:MaxGCPauseMillis=2").next_plan.eden_bytes * 4, TrainedPolicy("").next_plan.eden_bytes);
  EXPECT_EQ(TrainedPolicy("-XX:G1NewSizePercent=20").next_plan.eden_bound, "minimum");
  EXPECT_EQ(TrainedPolicy("-XX:G1Policy=classic").next_plan.eden_bound, "minimum");
  EXPECT_EQ(TrainedPolicy("-XX:MaxGCPauseMillis=900 -XX:G1MaxNewSizePercent=10").next_plan.eden_bound, "maximum");
  EXPECT_EQ(TrainedPolicy("-XX:MaxGCPauseMillis=900 -XX:G1ReservePercent=50 -XX:-G1SmallEden").next_plan.eden_bound,
            "free space");
  EXPECT_EQ(TrainedPolicy("-Xmn100m").next_plan.eden_bound, "fixed");
  EXPECT_EQ(TrainedPolicy("-XX:NewRatio=3").next_plan.eden_bytes, 255 << 20);
  EXPECT_LT(TrainedPolicy("-XX:G1RSetUpdatingPauseTimePercent=1").next_plan.slot_limit,
            TrainedPolicy("").next_plan.slot_limit);
}

TEST(G1Policy, KeepsEdenSmallWhilePauseOverheadIsNegligible) {
  const auto plan_after_short_pauses = [](const std::string& options) {
    TrainedPolicy trained("-XX:MaxGCPauseMillis=900 " + options);
    for (int round = 0; round < 30; ++round) {
      trained.heap.time_ns += base::from_ms(50);
      trained.next_plan = trained.policy->plan_next_pause(
          {{.evacuated = true, .duration_ns = 2'000'000, .eden_bytes = 20 << 20}, trained.heap});
    }
    return trained.next_plan;
  };
  EXPECT_EQ(plan_after_short_pauses("").eden_bound, "overhead");
  EXPECT_EQ(plan_after_short_pauses("").eden_bytes, 41 << 20);
  EXPECT_EQ(plan_after_short_pauses("-XX:-G1SmallEden").eden_bound, "free space");
}

TEST(G1Policy, ReservesSpaceForTheAssistPausesOfALateCycle) {
  const auto compute_late_cycle_eden_bytes = [](const std::string& options) {
    TrainedPolicy trained("-XX:MaxGCPauseMillis=5 " + options);
    trained.heap = {.capacity_bytes = 1 << 30, .free_bytes = 12 << 20, .old_bytes = 1012 << 20, .in_cycle = true};
    return trained.policy->plan_next_pause({{}, trained.heap}).eden_bytes;
  };
  EXPECT_EQ(compute_late_cycle_eden_bytes("-XX:-G1MarkInPauses"), 3 << 20);
  EXPECT_LE(compute_late_cycle_eden_bytes(""), 1 << 20);
}

TEST(G1Policy, KeepsMixedPausesWithinTheGoalUnlessOverridden) {
  const PausePlan plan = TrainedPolicy("").plan;
  EXPECT_EQ(plan.old_bound, "goal");
  EXPECT_LE(plan.predicted_ns, base::from_ms(10));
  EXPECT_EQ(TrainedPolicy("-XX:G1MixedGCCountTarget=4").plan.old_bound, "minimum");
  EXPECT_GT(TrainedPolicy("-XX:G1Policy=classic -XX:MaxGCPauseMillis=5").plan.predicted_ns, base::from_ms(5));
}

TEST(G1Policy, EvacuatesAllCandidatesWithinMixedGCCountTarget) {
  for (const std::size_t pause_count : {5, 6, 7}) {
    const TrainedPolicy trained("-XX:G1MixedGCCountTarget=" + std::to_string(pause_count));
    EXPECT_EQ(trained.plan.old_regions.size(), regions::divide_round_up(trained.choice.regions.size(), pause_count));
  }
}

TEST(G1Policy, RanksCandidatesByGarbagePerPredictedTime) {
  const CandidateChoice full_choice = TrainedPolicy("-XX:G1HeapWastePercent=0").choice;
  EXPECT_EQ(full_choice.regions.size(), 343U);
  EXPECT_TRUE(std::ranges::is_sorted(full_choice.regions, {}, &OldRegion::live_bytes));
  EXPECT_EQ(TrainedPolicy("").choice.bound, "waste");
  EXPECT_EQ(TrainedPolicy("-XX:G1HeapWastePercent=0 -XX:G1MixedGCLiveThresholdPercent=50").choice.regions.size(), 202U);
}

TEST(G1Policy, SkipsTheSurvivorRegionsForLongLivedObjects) {
  EXPECT_EQ(TrainedPolicy("").plan.tenuring_threshold, 15);
  EXPECT_EQ(TrainedPolicy("", 99).plan.tenuring_threshold, 0);
  EXPECT_EQ(TrainedPolicy("-XX:-G1TenureEarly", 99).plan.tenuring_threshold, 15);
}

}  // namespace
}  // namespace tessera::gc::testing
