// Flags, their errors, and the two logs.
#include <gmock/gmock.h>

#include "gc/config/available_resources.h"
#include "gc/flags/options.h"
#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string capture_flag_error(const std::string& options) {
  try {
    const MockRuntime runtime(options);
  } catch (const FlagError& error) {
    return error.what();
  }
  return "";
}

std::string capture_warnings(const std::string& options) {
  ::testing::internal::CaptureStderr();
  const MockRuntime runtime("-XX:+PrintWarnings " + options);
  return ::testing::internal::GetCapturedStderr();
}

TEST(Options, ReadsSizes) {
  EXPECT_EQ(parse_size("512"), 512U);
  EXPECT_EQ(parse_size("3G"), 3ULL << 30);
  EXPECT_EQ(parse_size("0x10k"), 16U << 10);
  for (const char* invalid_size : {"", "1.5g", "64mb", "50ms", "-1", "k", "99999999999t"})
    EXPECT_FALSE(parse_size(invalid_size)) << invalid_size;
}

TEST(Options, ReportsInvalidOptions) {
  const std::pair<const char*, const char*> cases[] = {
      {"-XX:MaxGcPauseMilis=5", "Unrecognized VM option 'MaxGcPauseMilis=5'. Did you mean 'MaxGCPauseMillis'?"},
      {"-XX:PrintGC", "Missing +/- setting for VM option 'PrintGC'"},
      {"-XX:+NewRatio", "Unexpected +/- setting"},
      {"-XX:MaxGCPauseMillis=50ms", "Improperly specified VM option 'MaxGCPauseMillis=50ms'"},
      {"-XX:InitiatingHeapOccupancyPercent=101", "=101 is outside the allowed range [ 0 ... 100 ]"},
      {"-XX:MaxRAMPercentage=nan", "outside the allowed range"},
      {"-XX:-UnlockDiagnosticVMOptions -XX:+VerifyAfterGC", "via -XX:+UnlockDiagnosticVMOptions"},
      {"-Xmx1.5g", "Invalid maximum heap size: -Xmx1.5g"},
      {"-Xmx512", "Too small maximum heap"},
      {"-Xmx40g", "Too large a heap"},
      {"-Xms2g -Xmx1g", "-Xms2g (command line) and -Xmx1g (command line)"},
      {"-XX:+UseG1GC -XX:+UseSerialGC",
       "Multiple garbage collectors selected: -XX:+UseG1GC (command line) and -XX:+UseS"},
      {"-XX:-UseG1GC", "Garbage collector not selected"},
      {"-XX:MinHeapFreeRatio=80", "-XX:MinHeapFreeRatio=80 (command line) and MaxHeapFreeRatio=70 (default)"},
      {"-XX:G1Policy=best", "choose from: classic default"},
      {"-Xlog:gc+haep", "Invalid tag 'haep'"},
      {"-Xlog:gc=verbose", "Invalid level 'verbose'"},
      {"-Xlog:gc::uptme", "Did you mean 'uptime'?"},
      {"-Xlog:gc:file=/no/such/directory/gc.log", "Error opening log file"},
      {"-XX:EventLog=/no/such/directory/events", "Error opening event log"},
  };
  for (const auto& [options, message] : cases) EXPECT_THAT(capture_flag_error(options), HasSubstr(message));
  EXPECT_EQ(
      capture_flag_error("-XX:+Nonsense -XX:+IgnoreUnrecognizedVMOptions -XX:+UseG1GC -XX:-UseG1GC -XX:+UseSerialGC"),
      "");
}

TEST(Options, WarnsOfFlagsWithNoEffect) {
  EXPECT_EQ(capture_warnings("-XX:+UseSerialGC -XX:MaxGCPauseMillis=5"),
            "Tessera VM warning: MaxGCPauseMillis has no effect under the Serial collector: "
            "-XX:MaxGCPauseMillis=5 (command line)\n");
  EXPECT_THAT(capture_warnings("-XX:+UseStringDeduplication"), HasSubstr("strings are not deduplicated"));
  EXPECT_THAT(capture_warnings("-Xmx64m -Xmn64m"), HasSubstr("leaves no space for an old generation"));
  for (const char* options :
       {"-XX:+UseLargePages", "-XX:+UseNUMA", "-XX:G1ConcRefinementThreads=2", "-XX:GCPauseIntervalMillis=900",
        "-XX:ParGCCardsPerStrideChunk=4096", "-XX:+UseConcMarkSweepGC -XX:-UseCMSCompactAtFullCollection",
        "-XX:+UseConcMarkSweepGC -XX:CMSFullGCsBeforeCompaction=3"}) {
    EXPECT_THAT(capture_warnings(options), ::testing::MatchesRegex("[^\n]+ has no effect: [^\n]+\n")) << options;
  }
  EXPECT_EQ(capture_warnings("-XX:+UseCompressedOops -XX:MaxGCPauseMillis=5"), "");
}

TEST(Options, ToleratesAClosedStderr) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto warn_and_exit = [] {
    close(STDERR_FILENO);
    const MockRuntime runtime("-XX:+PrintWarnings -XX:+UseNUMA");
    _exit(0);
  };
  EXPECT_EXIT(warn_and_exit(), ::testing::ExitedWithCode(0), "");
}

TEST(Options, ComputesAndListsErgonomicValues) {
  const MockRuntime runtime(
      "-XX:MaxRAM=1g -XX:MaxRAMPercentage=50 -XX:InitialRAMPercentage=10 -XX:ActiveProcessorCount=24 "
      "-XX:G1HeapRegionSize=3m");
  EXPECT_EQ(runtime.heap->get_max_bytes(), 512 * kMiB);
  EXPECT_EQ(runtime.heap->get_committed_bytes(), 104 * kMiB);
  EXPECT_EQ(count_available_processors(), 24U);
  EXPECT_THAT(format_final_flags(), ContainsRegex("intx ParallelGCThreads += 18 +.product. .ergonomic."));
  EXPECT_THAT(format_final_flags(), ContainsRegex("intx ConcGCThreads += 5 "));
  EXPECT_THAT(format_final_flags(), ContainsRegex("size_t G1HeapRegionSize += 4194304 +.product. .command line."));
}

TEST(Options, KeepTheWorkerCountOfASerialCollector) {
  for (const char* options : {"-XX:+UseSerialGC", "-XX:+UseSerialGC -XX:ParallelGCThreads=4",
                              "-XX:+UnlockExperimentalVMOptions -XX:+UseEpsilonGC"}) {
    const MockRuntime runtime(std::string("-XX:ActiveProcessorCount=8 ") + options);
    EXPECT_THAT(format_final_flags(), ContainsRegex("intx ParallelGCThreads += 1 ")) << options;
  }
}

TEST(Options, SizeRegionsByTheHeap) {
  for (const auto& [heap_size, expected_region_bytes] : {std::pair{"16m", 256 * kKiB},
                                                         {"64m", 512 * kKiB},
                                                         {"128m", kMiB},
                                                         {"1g", kMiB},
                                                         {"3g", 2 * kMiB},
                                                         {"16g", 4 * kMiB}}) {
    EXPECT_EQ(MockRuntime(std::string("-Xmx") + heap_size).get_parts().regions.get_region_bytes(),
              expected_region_bytes)
        << heap_size;
  }
}

TEST(Options, PrintCommandLineFlags) {
  ::testing::internal::CaptureStdout();
  const MockRuntime runtime("-Xmx64m -XX:-UseTLAB -XX:+PrintCommandLineFlags");
  const std::string line = ::testing::internal::GetCapturedStdout();
  EXPECT_THAT(line, ContainsRegex("-XX:MaxHeapSize=67108864 .*-XX:-UseTLAB "));
  EXPECT_THAT(line, Not(HasSubstr("ResizeTLAB")));
}

TEST(Options, RequestHugePages) {
  if (!std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled")) GTEST_SKIP() << "the kernel has no huge pages";
  const auto read_heap_vm_flags = [](const std::string& options) {
    const MockRuntime runtime(options);
    const std::string maps = (std::ostringstream() << std::ifstream("/proc/self/smaps").rdbuf()).str();
    const std::size_t start = maps.find("VmFlags:", maps.find("08000000-"));
    return maps.substr(start, maps.find('\n', start) - start);
  };
  EXPECT_THAT(read_heap_vm_flags(""), HasSubstr(" hg"));
  EXPECT_THAT(read_heap_vm_flags("-XX:-UseTransparentHugePages"), Not(HasSubstr(" hg")));
}

TEST(Options, ControlAllocation) {
  const auto measure_tlab_bytes = [](const std::string& options, std::size_t garbage_bytes) {
    TestHeap fixture("-Xmx64m " + options);
    fixture.self.allocate_garbage(garbage_bytes);
    return fixture.self.tlab_end != nullptr ? fixture.self.next_tlab_bytes : 0;
  };
  EXPECT_LT(measure_tlab_bytes("", kKiB), measure_tlab_bytes("", kMiB));
  EXPECT_EQ(measure_tlab_bytes("-XX:-ResizeTLAB", kKiB), measure_tlab_bytes("-XX:-ResizeTLAB", kMiB));
  EXPECT_EQ(measure_tlab_bytes("-XX:-UseTLAB", kMiB), 0U);
  EXPECT_EQ(MockRuntime("-Xms16m -XX:+AlwaysPreTouch").get_parts().regions.get_resident_free_bytes(), 16 * kMiB);

  TestHeap fixture("-Xmx64m -XX:+UseSerialGC -XX:GCStressInterval=10");
  fixture.self.allocate_garbage(100 * kKiB);
  EXPECT_EQ(fixture.pauses.get_events().size(), 10U);
}

std::string capture_gc_log(const std::string& option_prefix, const std::string& option_suffix = "") {
  const TemporaryFile file("gc.log");
  TestHeap fixture("-Xms32m -Xmx32m " + option_prefix + file.path + option_suffix);
  fixture.self.grow_list(fixture.roots[0], 100);
  fixture.self.collect_young();
  fixture.heap.collect_garbage(fixture.self, Cause::kSystemGc);
  fixture.heap.shut_down();
  return file.read_text();
}

TEST(Log, MatchesTheFormatThatLogViewersParse) {
  const std::string basic_log = capture_gc_log("-Xlog:gc:file=");
  EXPECT_THAT(basic_log, ContainsRegex(R"(^\[[0-9]+\.[0-9]{3}s\]\[info\]\[gc\] Using G1)"));
  EXPECT_THAT(
      basic_log,
      ContainsRegex(R"(GC\(0\) Pause Young \(Normal\) \(G1 Evacuation Pause\) 0M->0M\(32M\) [0-9]+\.[0-9]{3}ms)"));
  EXPECT_THAT(basic_log, HasSubstr("GC(1) Pause Full (System.gc()) "));
  EXPECT_THAT(basic_log, Not(HasSubstr("regions")));

  const std::string detailed_log = capture_gc_log("-Xlog:gc*,gc+age=trace,safepoint,gc+cpu=off:", ":tags");
  for (const char* line :
       {"Eden regions: 1->0(", "  Evacuate Collection Set: ", "- age   1:       3200 bytes",
        "Metaspace: ", "Reaching safepoint: ", "[gc,heap,exit   ] Heap\n", "[gc,init] Heap Region Size: 1M"}) {
    EXPECT_THAT(detailed_log, HasSubstr(line));
  }
  EXPECT_THAT(detailed_log, Not(HasSubstr("User=")));
  EXPECT_EQ(capture_gc_log("-Xlog:gc:", " -Xlog:disable"), "");
}

TEST(Log, AcceptsJava8Flags) {
  const std::string text = capture_gc_log(
      "-XX:+UseSerialGC -XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:-PrintGCTimeStamps "
      "-XX:+PrintTenuringDistribution -XX:+PrintGCApplicationStoppedTime -XX:+PrintHeapAtGC -Xloggc:");
  EXPECT_THAT(text, ContainsRegex(R"(^\[[-0-9]+T[:.0-9]+[-+][0-9]{4}\]\[info\]\[gc\] Using Serial)"));
  for (const char* line :
       {"DefNew: ", "Tenured: ", "Desired survivor size", "Safepoint \"", "Heap before GC", "User="}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
}

TEST(Log, RotatesFiles) {
  for (const auto& [option_prefix, option_suffix] :
       {std::pair{"-Xlog:gc*:", "::filecount=2,filesize=300"},
        {"-Xloggc:",
         " -XX:+PrintGCDetails -XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=2 -XX:GCLogFileSize=300"}}) {
    const TemporaryFile first("gc.log.0");
    const TemporaryFile second("gc.log.1");
    const TemporaryFile third("gc.log.2");
    EXPECT_LT(capture_gc_log(option_prefix, option_suffix).size(), 300U);
    EXPECT_GE(first.read_text().size(), 300U);
    EXPECT_GE(second.read_text().size(), 300U);
    EXPECT_EQ(third.read_text(), "");
  }
}

TEST(EventLog, HasRegionMapsAndEndsAtItsLimit) {
  const TemporaryFile file("events");
  TestHeap fixture("-Xmx32m -XX:EventLogSize=64k -XX:EventLog=" + file.path);
  fixture.roots[0] = fixture.self.allocate_byte_array(300 * kKiB);
  fixture.roots[1] = fixture.self.allocate_node();
  for (int round = 0; round < 100; ++round) fixture.self.collect_young();
  const std::string text = file.read_text();
  EXPECT_TRUE(text.starts_with(R"({"type":"start","format":1,)"));
  EXPECT_THAT(text, HasSubstr(R"("kinds":"HhE","fill":"920")"));
  EXPECT_THAT(text, ContainsRegex("\n.\"type\":\"truncated\",\"time_ns\":[0-9]+.\n$"));
  EXPECT_LE(text.size(), 64 * kKiB);
}

}  // namespace
}  // namespace tessera::gc::testing
