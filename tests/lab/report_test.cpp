#include <gtest/gtest.h>

#include <format>
#include <vector>

#include "experiments/report/findings.h"
#include "experiments/report/gc_overlap.h"
#include "experiments/report/pause_sections.h"
#include "tests/lab/test_support.h"

namespace tessera::lab {
namespace {

// Builds a log in which each pause record lasts 20 ms and follows the previous one by a second.
GcLog build_log(const std::string& collector, const StringList& records) {
  std::string text =
      std::format("[0.001s][info][gc] Using {}\n[0.001s][info][gc,init] Heap Region Size: 1M\n", collector);
  int id = 0;
  for (const auto& record : records) {
    const bool is_pause = record.starts_with("Pause");
    text += std::format("[{}.000s][info][gc] GC({}) {}{}\n", id + 1, id, record, is_pause ? " 20.000ms" : "");
    id += is_pause ? 1 : 0;
  }
  return parse_log_text(text);
}

std::string join_finding_titles(const GcLog& log, std::optional<double> goal_ms = {}) {
  StringList titles;
  for (const Finding& finding : diagnose_log(log, goal_ms)) titles.push_back(finding.title);
  return join(titles, "; ");
}

std::string format_full_pause(int after_mb, const std::string& cause = "Allocation Failure") {
  return std::format("Pause Full ({}) 95M->{}M(100M)", cause, after_mb);
}

const std::string kYoung = "Pause Young (Normal) (G1 Evacuation Pause) 50M->10M(100M)";

TEST(Findings, ReportNothingForNormalLog) {
  EXPECT_EQ(join_finding_titles(build_log("G1", StringList(10, kYoung)), 50), "");
}

TEST(Findings, ClassifyFullCollectionCauses) {
  EXPECT_EQ(join_finding_titles(build_log("G1", {format_full_pause(10, "System.gc()")})),
            "The program asks for full collections");
  EXPECT_CONTAINS(join_finding_titles(build_log("Parallel", {format_full_pause(10, "Metadata GC Threshold")})),
                  "metadata");
  EXPECT_CONTAINS(join_finding_titles(build_log("G1", {format_full_pause(10, "G1 Compaction Pause")})),
                  "G1 runs out of regions");
  EXPECT_CONTAINS(join_finding_titles(build_log("Serial", {format_full_pause(10)})), "old generation fills up");
  EXPECT_CONTAINS(
      join_finding_titles(build_log("Concurrent Mark Sweep", {"Concurrent mode failure", format_full_pause(10)})),
      "before CMS has swept");
}

TEST(Findings, ReportLateMarkingOnlyOnExhaustion) {
  const std::string start = "Pause Young (Concurrent Start) (G1 Evacuation Pause) 50M->10M(100M)";
  EXPECT_EQ(join_finding_titles(build_log("G1", {start, "To-space exhausted", kYoung})),
            "Marking starts too late; Evacuation fails for lack of free space");
  EXPECT_EQ(join_finding_titles(build_log("G1", {start, "Pause Cleanup 9M->9M(100M)", "To-space exhausted", kYoung})),
            "Evacuation fails for lack of free space");
}

TEST(Findings, DistinguishSmallHeapFromLeak) {
  const std::string small_heap_titles = join_finding_titles(build_log("Serial", StringList(6, format_full_pause(65))));
  EXPECT_TRUE(contains(small_heap_titles, "too small") && !contains(small_heap_titles, "keeps rising"))
      << small_heap_titles;
  const std::string leak_titles =
      join_finding_titles(build_log("Serial", {format_full_pause(10), format_full_pause(15), format_full_pause(20),
                                               format_full_pause(25), format_full_pause(30), format_full_pause(35)}));
  EXPECT_TRUE(!contains(leak_titles, "too small") && contains(leak_titles, "keeps rising")) << leak_titles;
}

TEST(Findings, IdentifyYoungSizeConstraint) {
  GcLog log = build_log("G1", {"Eden regions: 4->0(4)", kYoung});
  EXPECT_CONTAINS(join_finding_titles(log, 5), "floor binds");
  EXPECT_EQ(join_finding_titles(build_log("G1", {"Eden regions: 40->0(40)", kYoung}), 5), "");
  log.flags["NewSize"] = "4194304";
  EXPECT_CONTAINS(join_finding_titles(log, 5), "fixed young size");
}

TEST(Findings, DetectHumongousAllocationPromotionAndGrowth) {
  EXPECT_CONTAINS(join_finding_titles(
                      build_log("G1", StringList(5, "Pause Young (Normal) (G1 Humongous Allocation) 50M->10M(100M)"))),
                  "Humongous");
  const StringList cycle = {"Tenured: 10240K(70000K)->51200K(70000K)",
                            "Pause Young (Allocation Failure) 60M->50M(100M)", format_full_pause(10)};
  StringList cycles;
  for (int i = 0; i < 3; ++i) append_all(cycles, cycle);
  EXPECT_CONTAINS(join_finding_titles(build_log("Serial", cycles)), "promoted early");
  StringList growing;
  for (int i = 1; i < 7; ++i) growing.push_back(std::format("Pause Young (Allocation Failure) 90M->{}M(100M)", 10 * i));
  EXPECT_EQ(join_finding_titles(build_log("Serial", growing)), "The run ends before a steady state");
}

TEST(Downsampling, KeepsMaximumOfEachBucket) {
  EXPECT_EQ(downsample_by_maximum({1, 9, 2, 3, 1, 8}, 2), (std::vector<std::size_t>{1, 5}));
  EXPECT_EQ(downsample_by_maximum({1, 2}, 5), (std::vector<std::size_t>{0, 1}));
}

TEST(Escaping, EscapesMarkupCsvAndMarkdown) {
  EXPECT_EQ(escape_markup("<a href='x'>\"é\"&\x01\xFF"), "&lt;a href=&apos;x&apos;&gt;&quot;é&quot;&amp;\uFFFD");
  EXPECT_EQ(format_csv_line({"=1+1", "-Xmx1g", "-1.5", "a,\"b\"", "@x"}), "'=1+1,'-Xmx1g,-1.5,\"a,\"\"b\"\"\",'@x\n");
  EXPECT_EQ(render_markdown({"<b>*|"}), "# \\<b\\>\\*\\|\n\n");
}

std::string format_phases(const GcLog& log, const Pause& pause) {
  StringList phases;
  for (const PausePhase& phase : log.get_phases(pause))
    phases.push_back(std::format("{}={}", log.phase_names[phase.name], phase.duration_ms));
  return join(phases, ", ");
}

std::string format_concurrent_phases(const GcLog& log) {
  StringList phases;
  for (const ConcurrentPhase& phase : log.concurrent_phases)
    phases.push_back(std::format("{}={:g} until {:g}", log.phase_names[phase.name], phase.duration_ms, phase.end_ms));
  return join(phases, ", ");
}

TEST(PausePhases, KeepTopLevelPhasesOfSameCollection) {
  const GcLog log = parse_log_text(R"([0.001s][gc] Using G1
[1.000s][gc,phases] GC(0)   Other: 9.0ms
[2.000s][gc,phases] GC(1)   Evacuate Collection Set: 3.5ms
[2.000s][gc,phases] GC(1)     Prepare TLABs: 0.1ms
[2.000s][gc,phases] GC(1)   Other: 0.5ms
[2.000s][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 50M->10M(100M) 4.100ms
[3.000s][gc,phases] GC(2) Phase 1: Reference Processing 1.000ms
[3.000s][gc,phases] GC(2) Phase 1: Mark live objects 6.000ms
[3.000s][gc,phases] GC(2) Phase 2: Compact heap 2.000ms
[3.000s][gc] GC(2) Pause Full (System.gc()) 50M->10M(100M) 8.100ms
[4.000s][gc] GC(3) Pause Remark 50M->10M(100M) 1.000ms
)");
  ASSERT_EQ(log.pauses.size(), 3U);
  EXPECT_EQ(format_phases(log, log.pauses[0]), "Evacuate Collection Set=3.5, Other=0.5");
  EXPECT_EQ(format_phases(log, log.pauses[1]), "Phase 1: Mark live objects=6, Phase 2: Compact heap=2");
  EXPECT_EQ(format_phases(log, log.pauses[2]), "");
}

TEST(PausePhases, ReadJdk8Records) {
  const GcLog log = parse_log_text(R"(1.000: [GC pause (G1 Evacuation Pause) (young), 0.0040000 secs]
   [Parallel Time: 3.5 ms, GC Workers: 2]
      [Object Copy (ms): Min: 2.9, Avg: 2.9, Max: 3.0, Diff: 0.0, Sum: 5.9]
   [Other: 0.5 ms]
      [Ref Proc: 0.1 ms]
1.100: [GC concurrent-mark-start]
1.125: [GC concurrent-mark-end, 0.0250000 secs]
1.500: [CMS-concurrent-sweep: 0.010/0.050 secs] [Times: user=0.02 sys=0.00, real=0.05 secs]
)");
  EXPECT_EQ(format_phases(log, log.pauses.at(0)), "Parallel Time=3.5, Other=0.5");
  EXPECT_EQ(format_concurrent_phases(log), "concurrent-mark=25 until 1125, CMS-concurrent-sweep=50 until 1500");
  EXPECT_EQ(log.end_ms, 1004);
}

TEST(ConcurrentPhases, ContinueOnClockOfPreviousJvm) {
  const GcLog log = parse_log_text(R"([0.000s][gc] Using Shenandoah
[1.000s][gc] GC(0) Concurrent cleanup 50M->10M(100M) 2.000ms
[0.000s][gc] Using The Z Garbage Collector
[0.100s][gc,phases] GC(0) O: Concurrent Mark 30.000ms
[0.200s][gc,phases] GC(0)   Other: 0.5ms
[0.200s][gc,phases] GC(0) O: Pause Mark End 1.000ms
)");
  EXPECT_EQ(format_concurrent_phases(log), "Concurrent cleanup=2 until 1000, Concurrent Mark (old)=30 until 1100");
  EXPECT_EQ(format_phases(log, log.pauses.at(0)), "Other=0.5");
}

TEST(TailOverlap, CountsEachInstantOnce) {
  GcLog log = build_log("G1", {kYoung});  // the pause is from 980 to 1000 ms
  log.stalls = {
      {1010, 15, StallKind::kAllocation}, {2050, 50, StallKind::kSafepoint, 1}, {2100, 90, StallKind::kPacing}};
  log.concurrent_phases = {{1030, 40}};
  TailOverlap overlap;
  overlap.add_run(log, std::vector<SlowRequest>{{970, 100}, {990, 5}, {2000, 95}});
  EXPECT_EQ(overlap.request_count, 3U);
  EXPECT_EQ(overlap.overlapping_request_count, 2U);
  EXPECT_DOUBLE_EQ(overlap.latency_ms, 200);
  EXPECT_DOUBLE_EQ(overlap.wait_ms, 35);
  EXPECT_DOUBLE_EQ(overlap.concurrent_ms, 20);
}

std::vector<double> list_longest_durations(const RunTimeline& run) {
  std::vector<double> durations;
  durations.reserve(run.longest_events.size());
  for (const std::size_t index : run.longest_events) durations.push_back(run.events[index].duration_ms);
  return durations;
}

TEST(RunTimeline, KeepsAdjacentLongestPauses) {
  GcLog log = build_log("G1", StringList(500, kYoung));
  std::vector<double> expected_durations;
  expected_durations.reserve(kLongestEventCount);
  for (std::size_t i = 0; i < kLongestEventCount; ++i)
    expected_durations.push_back(log.pauses[300 + i].duration_ms = 100.0 - i);
  const RunTimeline run = build_run_timeline("run", log, nullptr, {}, 20);
  EXPECT_LE(run.events.size(), 20U);
  EXPECT_EQ(run.events.size() + run.omitted_event_count, 500U);
  EXPECT_EQ(list_longest_durations(run), expected_durations);
}

TEST(RunTimeline, ListsLongestOfOverlappingRequests) {
  const std::vector<SlowRequest> requests = {{975, 30}, {985, 22}, {990, 21}, {3000, 8}};
  const RunTimeline run = build_run_timeline("run", build_log("G1", {kYoung}), nullptr, requests, 100);
  EXPECT_EQ(list_longest_durations(run), (std::vector<double>{30, 20, 8}));
  EXPECT_DOUBLE_EQ(run.events[run.longest_events[0]].gc_overlap_ms, 20);
}

}  // namespace
}  // namespace tessera::lab
