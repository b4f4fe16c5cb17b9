#include <gtest/gtest.h>
#include <zlib.h>

#include <random>

#include "experiments/logs/log_builder.h"
#include "experiments/stats/metrics.h"
#include "tests/lab/analyze_bytes.h"

namespace tessera::lab {
namespace {

const fs::path kSamples = fs::path(__FILE__).parent_path() / "gclogs";

struct ExpectedLog {
  std::string file;
  std::string collector;
  std::size_t pauses;
  double total_ms;
  double max_ms;
};

std::vector<ExpectedLog> load_samples() {
  std::vector<ExpectedLog> rows;
  for (const auto& line : split(read_file(kSamples / "expected.csv"), '\n')) {
    const StringList row = split(line, ',');
    if (row[0] != "file") rows.push_back({row[0], row[2], std::stoul(row[3]), std::stod(row[4]), std::stod(row[5])});
  }
  return rows;
}

void expect_metrics(const GcLog& log, const ExpectedLog& expected) {
  SCOPED_TRACE(expected.file);
  const MetricValues metrics = compute_metrics(log, {});
  EXPECT_EQ(log.collector, expected.collector);
  EXPECT_EQ(log.pauses.size(), expected.pauses);
  EXPECT_NEAR(metrics.at("total_ms"), expected.total_ms, 0.00051);
  EXPECT_NEAR(metrics.at("max_ms"), expected.max_ms, 0.00051);
}

std::size_t count_pauses(const GcLog& log, PauseKind kind) {
  return std::count_if(log.pauses.begin(), log.pauses.end(), [&](const Pause& pause) { return pause.kind == kind; });
}

TEST(GcLogs, ParseExpectedPausesOfEverySample) {
  ASSERT_EQ(load_samples().size(), 24);
  for (const ExpectedLog& sample : load_samples()) {
    const GcLog log = read_gc_log(kSamples / sample.file);
    expect_metrics(log, sample);
    EXPECT_EQ(log.unparsed_line_count, sample.file == "jdk25-g1-cut.log" ? 1 : 0) << sample.file;
    EXPECT_EQ(log.missing_id_count, 0) << sample.file;
  }
}

TEST(GcLogs, AcceptCrlfAndDecimalCommas) {
  for (const ExpectedLog& sample : load_samples()) {
    const std::string original = read_file(kSamples / sample.file);
    std::string text = "\xEF\xBB\xBF";
    for (std::size_t i = 0; i < original.size(); ++i) {
      const bool is_decimal = original[i] == '.' && i > 0 && is_digit(original[i - 1]) && is_digit(original[i + 1]);
      text += original[i] == '\n' ? "\r\n" : is_decimal ? "," : original.substr(i, 1);
    }
    const GcLog log = parse_log_text(text);
    expect_metrics(log, sample);
    EXPECT_EQ(compute_metrics(log, {}), compute_metrics(parse_log_text(original), {})) << sample.file;
  }
}

TEST(GcLogs, IgnoreAnsiEscapesAndNoBreakSpaces) {
  const GcLog log = parse_log_text(
      "[0.1s][info][gc]\u00A0GC(0) Pause Young (Allocation Failure) 9M->1M(64M) 1.000ms\r"
      "\033[1;32m[0.2s][info][gc] GC(1) Pause Young (Allocation Failure) 9M->1M(64M) 2.000ms\033[0m\r"
      "[0.3s][info][gc] GC(?) Pause Young (Allocation Failure) 9M->1M(64M) 4.000ms\r");
  EXPECT_EQ(get_sorted_durations(log), (std::vector<double>{1, 2}));
  EXPECT_EQ(log.unparsed_line_count, 1);
}

TEST(GcLogs, ReadGzipAndReportTruncation) {
  const TemporaryDirectory temporary_directory;
  const std::string path = temporary_directory.write_file("gc.log.gz", "");
  const std::string text = read_file(kSamples / "jdk17-g1-details.log");
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  EXPECT_EQ(read_gc_log(path).pauses.size(), 41);
  fs::resize_file(path, fs::file_size(path) / 2);
  EXPECT_GT(read_gc_log(path).unparsed_line_count, 0);
}

TEST(GcLogs, MergeRotatedFilesChronologically) {
  const std::string stem = kSamples / "jdk17-g1-rotated.log";
  const auto logs = read_gc_logs({stem, stem + ".0", stem + ".1"});
  ASSERT_EQ(logs.size(), 1);
  expect_metrics(logs[0], {"the set", "G1", 95, 211.343, 4.426});
  EXPECT_EQ(logs[0].files, (StringList{stem + ".1", stem + ".0", stem}));
  EXPECT_EQ(logs[0].missing_id_count, 0);
  EXPECT_EQ(read_gc_logs({stem, stem + ".1"})[0].missing_id_count, 29);  // ids 61 to 89
}

TEST(GcLogs, SeparateRotatedFileOfPreviousRun) {
  const TemporaryDirectory temporary_directory;
  const std::string run = read_file(kSamples / "jdk17-g1-plain.log");
  EXPECT_EQ(
      read_gc_logs({temporary_directory.write_file("gc.log", run), temporary_directory.write_file("gc.log.0", run)})
          .size(),
      2);
  EXPECT_EQ(parse_log_text(run + run).jvms.size(), 2);
}

TEST(GcLogs, MergeJdk8RotatedFilesWithRepeatedHeaders) {
  const TemporaryDirectory temporary_directory;
  const StringList lines = split(read_file(kSamples / "jdk8-serial-details.log"), '\n');
  const std::string header = join({lines.begin(), lines.begin() + 3}, "\n") + "\n";
  const auto logs = read_gc_logs(
      {temporary_directory.write_file("gc.log.0.current", header + join({lines.begin() + 20, lines.end()}, "\n")),
       temporary_directory.write_file("gc.log.1", join({lines.begin(), lines.begin() + 20}, "\n"))});
  ASSERT_EQ(logs.size(), 1);
  expect_metrics(logs[0], {"the set", "Serial", 31, 228.850, 31.430});
}

TEST(GcLogs, ParsePauseDetails) {
  const GcLog log = read_gc_log(kSamples / "jdk17-parallel-safepoint.log");
  const Pause& first = log.pauses[0];
  EXPECT_EQ(log.get_cause(first), "Allocation Failure");
  EXPECT_NEAR(first.start_ms, 916 - 840 - 6.805, 0.01);  // timestamped at its end, by the wall clock only
  EXPECT_FLOAT_EQ(first.heap.committed_mb, 31);
  EXPECT_FLOAT_EQ(first.promoted_mb, 7236 / 1024.0);
  EXPECT_FLOAT_EQ(first.safepoint_ms, 0.003365);
  EXPECT_FLOAT_EQ(first.cpu_ms, 10);

  const Pause old = read_gc_log(kSamples / "jdk8-cms-stopped.log").pauses[0];
  EXPECT_NEAR(old.start_ms, 67, 0.01);  // timestamped at its start
  EXPECT_FLOAT_EQ(old.promoted_mb, (12778 - 1600) / 1024.0);
  EXPECT_FLOAT_EQ(old.safepoint_ms, 0.0255);
}

TEST(GcLogs, DetectNestedFullCollections) {
  EXPECT_EQ(count_pauses(read_gc_log(kSamples / "jdk8-parnew-tenuring.log"), PauseKind::kFull), 5);
  const GcLog cms = read_gc_log(kSamples / "jdk8-cms-failures.log");
  EXPECT_TRUE(is_one_of("Concurrent mode failure", cms.causes) && is_one_of("Promotion failed", cms.causes));

  const GcLog nested = parse_log_text(
      "[0.01s][info][gc] Using Serial\n"
      "[1.030s][info][gc] GC(4) Pause Full (Allocation Failure) 44M->27M(61M) 20.000ms\n"
      "[1.031s][info][gc] GC(3) Pause Young (Allocation Failure) 44M->27M(61M) 21.000ms\n");
  expect_metrics(nested, {"nested", "Serial", 1, 21, 21});
  EXPECT_EQ(count_pauses(nested, PauseKind::kFull), 1);
}

TEST(GcLogs, ParseAllDecorators) {
  const GcLog log = parse_log_text(
      "[2027-01-02T18:00:01.500+0100][2027-01-02T17:00:01.500+0000][1.500s][1798909201500ms][1500ms]"
      "[987654321000000ns][1500000000ns][host][12][13][info][gc] GC(0) Pause Young (Mixed) (G1 Evacuation Pause) "
      "2G->1024M(4G) 100.000ms\n");
  ASSERT_EQ(log.pauses.size(), 1);
  EXPECT_DOUBLE_EQ(log.pauses[0].start_ms, 1400);
  EXPECT_DOUBLE_EQ(log.epoch_offset_ms, 1798909200000);
  EXPECT_EQ(log.pauses[0].kind, PauseKind::kMixed);
  EXPECT_FLOAT_EQ(log.pauses[0].heap.before_mb, 2048);
}

TEST(GcLogs, PreserveCustomCollectorName) {
  EXPECT_EQ(parse_log_text("[0.001s][info][gc] Using Semispace\n").collector, "Semispace");
}

TEST(GcLogs, OmitUnloggedMetrics) {
  const MetricValues metrics = compute_metrics(read_gc_log(kSamples / "jdk25-serial-undecorated.log"), {});
  for (const char* key : {"throughput_percent", "safepoint_max_ms", "promotion_mb_s", "over_goal_percent"})
    EXPECT_FALSE(metrics.contains(key));
}

TEST(GcLogs, OmitUnloggedZgcPauses) {
  EXPECT_EQ(compute_metrics(parse_log_text("GC(0) Garbage Collection (Warmup) 94M(73%)->72M(56%)\n"), {}),
            MetricValues{});
}

TEST(GcLogs, HandleCorruptInput) {
  std::mt19937 random(2);
  StringList texts = {read_file(kSamples / "../version1/runs/cache-tessera-g1-d0d6b03132/1/events.jsonl")};
  for (const ExpectedLog& sample : load_samples()) texts.push_back(read_file(kSamples / sample.file));
  std::size_t report_count = 0;
  for (std::size_t trial = 0; trial < 10 * texts.size(); ++trial) {
    std::string text = texts[trial % texts.size()];
    for (int edit = 0; edit < 30; ++edit) {
      text.replace(random() % text.size(), random() % 9, text.substr(random() % text.size(), random() % 12));
    }
    report_count += analyze_bytes(text) ? 1 : 0;
  }
  EXPECT_GT(report_count, 9 * texts.size());
}

TEST(GcLogs, RejectOtherFileFormats) {
  for (const char* text : {"", "Using the default settings\nPause between batches 12.5ms\n", "[INFO] GC is fine\n"}) {
    EXPECT_CONTAINS(capture_error([&] { parse_log_text(text); }), "is not a GC log");
  }
  EXPECT_CONTAINS(capture_error([] { parse_log_text(std::string("\xFF\xFE[\0", 4)); }), "UTF-16");
}

// At any split offset, the two halves contain every pause except the split one, and no others.
TEST(GcLogs, LoseAtMostOnePauseWhenSplit) {
  std::mt19937 random(1);
  for (const ExpectedLog& sample : load_samples()) {
    const std::string text = read_file(kSamples / sample.file);
    const std::vector<double> all_durations = get_sorted_durations(parse_log_text(text));
    for (int trial = 0; trial < 20; ++trial) {
      const std::size_t split_offset = random() % text.size();
      std::vector<double> durations;
      for (const std::string& half : {text.substr(0, split_offset), text.substr(split_offset)}) {
        capture_error([&] {
          for (const Pause& pause : parse_log_text(half).pauses) durations.push_back(pause.duration_ms);
        });
      }
      std::sort(durations.begin(), durations.end());
      EXPECT_GE(durations.size() + 1, all_durations.size()) << sample.file << " cut at " << split_offset;
      EXPECT_TRUE(std::includes(all_durations.begin(), all_durations.end(), durations.begin(), durations.end()))
          << sample.file << " cut at " << split_offset;
    }
  }
}

}  // namespace
}  // namespace tessera::lab
