#include "gc/g1/flags.h"

#include "base/clock.h"
#include "gc/config/heap_flags.h"

namespace tessera::gc {
namespace {

constexpr FlagTraits kG1{.collectors = "G1"};
constexpr FlagTraits kExperimental{.kind = FlagKind::kExperimental, .collectors = "G1"};

IntFlag marking_percent("InitiatingHeapOccupancyPercent", 45, {0, 100},
                        "The old and humongous share of the heap that starts marking", kG1);
BoolFlag adaptive_marking("G1UseAdaptiveIHOP", true,
                          "Learn when to start marking; off by default if the share above is set", kG1);
IntFlag min_young_percent("G1NewSizePercent", 0, {0, 100},
                          "The smallest young generation; overrides the pause goal; 5 under the classic policy",
                          kExperimental);
IntFlag max_young_percent("G1MaxNewSizePercent", 60, {0, 100}, "The largest young generation", kExperimental);
IntFlag reserve_percent("G1ReservePercent", 10, {0, 50}, "The share of the heap kept free for evacuation", kG1);
IntFlag waste_percent("G1HeapWastePercent", 5, {0, 100}, "The garbage that mixed pauses may leave", kG1);
IntFlag mixed_count_target("G1MixedGCCountTarget", 0, {0},
                           "The most mixed pauses in a cycle; overrides the pause goal; 8 under the classic policy",
                           kG1);
IntFlag live_threshold("G1MixedGCLiveThresholdPercent", 85, {0, 100}, "The maximum live percentage of a candidate",
                       kExperimental);
IntFlag max_old_percent("G1OldCSetRegionThresholdPercent", 10, {0, 100},
                        "The most old regions in one pause, as a share of the heap", kExperimental);
IntFlag slot_time_percent("G1RSetUpdatingPauseTimePercent", 10, {0, 100},
                          "The percentage of the pause goal for store buffer entries; more trigger a pause", kG1);
IntFlag worst_case_percent("G1WorstCasePausePercent", 100, {0, 100'000},
                           "Bound eden so that a pause in which all survives takes this share of the goal; 0 is off",
                           kG1);
BoolFlag small_eden("G1SmallEden", true, "Grow eden only until evacuation takes 2% of the time", kG1);
BoolFlag promote_in_place("G1PromoteInPlace", true, "Make eden old without copying while most of it survives", kG1);
BoolFlag tenure_early("G1TenureEarly", true, "Skip the survivor regions while most of their objects survive", kG1);
BoolFlag mark_in_pauses("G1MarkInPauses", true,
                        "Advance the concurrent cycle in young pauses when the heap is nearly full", kG1);
BoolFlag copy_by_cards("G1CopyByCards", true, "Log cards and not slots where old arrays are copied into repeatedly",
                       kG1);

IntFlag refinement_threads("G1ConcRefinementThreads", 0, {0}, "Threads that refine dirty cards",
                           {.collectors = "G1", .unsupported = "the barrier logs exact slots, which need no refining"});
IntFlag pause_interval("GCPauseIntervalMillis", 0, {0}, "The window to which the pause goal applies",
                       {.collectors = "G1", .unsupported = "the goal applies to each pause, and none is ever put off"});

}  // namespace

BoolFlag use_g1("UseG1GC", false, "The default: evacuate regions within a pause goal, and mark concurrently");
StringFlag g1_policy("G1Policy", "default", "The policy that makes G1's decisions, such as classic", kG1);
IntFlag g1_periodic_interval("G1PeriodicGCInterval", 0, {0, 1'000'000'000},
                             "Start marking after so many milliseconds without a pause; 0 is never", kG1);
DoubleFlag g1_periodic_load_threshold("G1PeriodicGCSystemLoadThreshold", 0, {0, 1e9},
                                      "Skip a periodic marking while the load average is above this; 0 is never", kG1);

void adjust_g1_flags() {
  gc_time_ratio.set_ergonomic_default(12);
  adaptive_marking.set_ergonomic_default(!marking_percent.is_set());
  if (*min_young_percent > *max_young_percent) {
    throw make_conflict_error("The smallest young generation is larger than the largest", min_young_percent,
                              max_young_percent);
  }
  if (*pause_interval != 0 && *pause_interval <= *max_gc_pause_millis) {
    throw make_conflict_error("The pause goal must be shorter than its window", max_gc_pause_millis, pause_interval);
  }
}

PolicySettings make_policy_settings() {
  const auto get_flag_bytes = [](const SizeFlag& flag) { return static_cast<std::int64_t>(*flag); };
  return {.region_bytes = get_flag_bytes(region_size),
          .max_heap_bytes = get_flag_bytes(max_heap_size),
          .workers = *parallel_gc_threads,
          .goal_ns = base::from_ms(*max_gc_pause_millis),
          .min_young_bytes = get_flag_bytes(new_size),
          .max_young_bytes = get_flag_bytes(max_new_size),
          .new_ratio = new_ratio.is_set() ? *new_ratio : 0,
          .min_young_percent = min_young_percent.is_set() ? *min_young_percent : -1,
          .max_young_percent = *max_young_percent,
          .survivor_ratio = *survivor_ratio,
          .target_survivor_percent = *target_survivor_ratio,
          .max_tenuring_threshold = *max_tenuring_threshold,
          .marking_percent = *marking_percent,
          .adaptive_marking = *adaptive_marking,
          .reserve_percent = *reserve_percent,
          .waste_percent = *waste_percent,
          .mixed_count_target = *mixed_count_target,
          .live_threshold_percent = *live_threshold,
          .max_old_percent = *max_old_percent,
          .slot_time_percent = *slot_time_percent,
          .worst_case_percent = *worst_case_percent,
          .promote_in_place = *promote_in_place,
          .tenure_early = *tenure_early,
          .mark_in_pauses = *mark_in_pauses,
          .copy_by_cards = *copy_by_cards,
          .small_eden = *small_eden};
}

}  // namespace tessera::gc
