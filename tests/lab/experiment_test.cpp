#include <gtest/gtest.h>

#include "experiments/plan/plan.h"
#include "experiments/plan/toml_files.h"
#include "experiments/plan/vm_probe.h"
#include "experiments/support/output_patterns.h"
#include "tests/lab/test_support.h"

namespace tessera::lab {
namespace {

StringList parse_axis_values(const std::string& axis) {
  return parse_experiment({{"kind", {"sweep"}}, {"vary", {axis}}}).axes[0].values;
}

Experiment parse_experiment_text(std::string_view text) {
  return parse_experiment(read_experiment_file(TemporaryDirectory().write_file("my.toml", text)));
}

TEST(Axes, ParseListsAndRanges) {
  EXPECT_EQ(parse_axis_values("InitiatingHeapOccupancyPercent=25..65:20"), (StringList{"25", "45", "65"}));
  EXPECT_EQ(parse_axis_values("-XX:MaxGCPauseMillis=5ms, 10 ,1s,10"), (StringList{"5", "10", "1000"}));
  EXPECT_EQ(parse_axis_values("G1HeapRegionSize=512K..4M:*2"), (StringList{"512k", "1m", "2m", "4m"}));
  EXPECT_EQ(parse_axis_values("Heap=1.1x..1.3X:0.1,1G"), (StringList{"1.1x", "1.2x", "1.3x", "1g"}));
  EXPECT_EQ(parse_axis_values("NewRatio=1..3"), (StringList{"1", "2", "3"}));
}

TEST(Axes, RejectUnboundedRanges) {
  for (const char* axis : {"A=5..1", "A=1..5:0", "A=0..8:*2", "A=1..8:*1"})
    EXPECT_CONTAINS(capture_error([&] { parse_axis_values(axis); }), "is not ascending");
  EXPECT_CONTAINS(capture_error([] { parse_axis_values("A=1..1e15"); }), "larger step");
}

TEST(ExperimentFiles, ParseEquivalentSyntaxIdentically) {
  const Experiment canonical =
      parse_experiment_text("workloads = ['Cache']\ngoal = 10\nheap = '1g'\ntimeout = 120\nvary = ['NewRatio=1,2']\n");
  const Experiment variant = parse_experiment_text(
      "\xEF\xBB\xBF# é\r\n\r\nWorkloads = \"Cache\"\r\nGOAL = \"10 ms\"\r\nheap = '1024MB'\r\ntimeout = "
      "'2m'\r\n[vary]\r\nNewRatio = [1, 2]\r\n");
  EXPECT_EQ(get_experiment_identity(variant), get_experiment_identity(canonical));
  EXPECT_EQ(variant.kind, "sweep");
  EXPECT_EQ(variant.timeout_ms, 120e3);
  EXPECT_EQ(variant.axes[0].values, canonical.axes[0].values);
}

TEST(ExperimentFiles, ReportErrorLineAndCause) {
  const std::pair<const char*, const char*> error_cases[] = {
      {"runs = 3\nworkload = 'Cache'", "my.toml:2: unknown key `workload`. Did you mean workloads?"},
      {"\n\nruns = 2.5", "my.toml:3: `2.5` is not an integer"},
      {"goal = 10ms", "my.toml:1: "},
      {"scale = '0,5'", "my.toml:1: `0,5` is not a positive number"},
      {"version = 2", "reads version 1"},
      {"[config]\nsmall = '-Xmn8m'\nruns = 5", "move it above"},
      {"metric = 'rps=(['", "not a regular expression"},
      {"kind = 'compare'\nvary = 'NewRatio=1,2'", "`vary` is for sweep and tune"},
      {"minimize = 'p98'", "unknown metric `p98`"},
      {"rate = '150%'", "exceeds 100% of capacity"},
      {"rate = 'fast'", "is not a request rate"},
      {"threads = 2", "threads requires rate"},
      {"rate = 100\nprogram = 'Main'", "rate applies only to bundled workloads"},
  };
  for (const auto& error_case : error_cases)
    EXPECT_CONTAINS(capture_error([&] { parse_experiment_text(error_case.first); }), error_case.second);
}

TEST(ExperimentFiles, ConvertUnitsOfBounds) {
  const Experiment experiment = parse_experiment_text("keep = ['request-p99<=500us', 'memory<=2g', 'wall<=2m']");
  EXPECT_DOUBLE_EQ(experiment.constraints[0].limit, 0.5);
  EXPECT_EQ(experiment.constraints[1].limit, 2048);
  EXPECT_EQ(experiment.constraints[2].limit, 120e3);
}

TEST(FlagWarnings, IgnoreOnlyTheFlagThatIsTheirSubject) {
  const std::pair<const char*, bool> cases[] = {
      {"NewRatio has no effect under the G1 collector: -XX:NewRatio=3", true},
      {"JAVA_TOOL_OPTIONS: NewRatio has no effect: it is unsupported", true},
      {"-XX:NewRatio=3 is ignored by the Serial collector", true},
      {"Ignoring option NewRatio; support was removed in 8.0", true},
      {"ignoring option NewRatio=3; support was removed in 8.0", true},
      {"UseNUMA has no effect: use NewRatio instead", false},
      {"UseNUMA has no effect without NewRatio", false},
      {"Ignoring option UseNUMA, because NewRatio is set", false},
      {"G1NewRatio has no effect", false},
      {"Ignoring option NewRatio2", false},
  };
  for (const auto& [warning, expected] : cases) {
    FlagListing listing;
    listing.warnings = {warning};
    EXPECT_EQ(listing.ignores_flag("NewRatio"), expected) << warning;
  }
}

TEST(ExperimentFiles, RoundTripAllOptions) {
  const ExperimentOptions options = {{"kind", {"compare"}},
                                     {"directory", {"/"}},
                                     {"config", {"=<b>\"é\" 'x'=-Da=b"}},
                                     {"program", {"-cp", "a b", "Main", "", "line\nbreak\\"}},
                                     {"metric", {R"(rps=(\d+)/s)"}}};
  EXPECT_EQ(read_experiment_file(TemporaryDirectory().write_file("saved.toml", format_experiment_file(options))),
            options);
}

TEST(ExperimentFiles, RejectEmptyAndUtf16Input) {
  EXPECT_CONTAINS(capture_error([] { parse_experiment_text("# nothing yet\n"); }), "my.toml describes no experiment");
  EXPECT_CONTAINS(capture_error([] { parse_experiment_text("\xFF\xFEr"); }), "my.toml is UTF-16");
}

TEST(ExperimentFiles, ParseAllExamples) {
  int count = 0;
  for (const auto& entry : fs::directory_iterator(fs::path(__FILE__).parent_path() / "../../experiments/examples")) {
    if (entry.is_directory()) continue;
    const Experiment experiment = parse_experiment(read_experiment_file(entry));
    EXPECT_TRUE(!experiment.workloads.empty() || experiment.has_own_program());
    ++count;
  }
  EXPECT_GE(count, 5);
}

TEST(ExperimentFiles, ParseVersion1) {
  const Experiment saved =
      parse_experiment(read_experiment_file(fs::path(__FILE__).parent_path() / "version1/experiment.toml"));
  EXPECT_EQ(saved.configs, (std::vector<NameValue>{{"tight", "-Xmx32m"}, {"roomy", "-Xmx360m"}}));
  EXPECT_EQ(saved.goal_ms, 20);
}

TEST(Plans, InterleaveAndRotateTheSettings) {
  Plan plan;
  plan.workloads.resize(1);
  plan.cells.resize(3);
  std::vector<RunId> runs(9);
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i] = {i / 3, i % 3 + 1};
  std::string order;
  for (const RunId& run : interleave_runs(plan, runs)) order += static_cast<char>('A' + run.cell);
  EXPECT_EQ(order, "ABCBCACAB");
}

TEST(Metrics, ParseGroupedAndDecimalCommaNumbers) {
  EXPECT_EQ(parse_printed_number("1234.5"), 1234.5);
  EXPECT_EQ(parse_printed_number("1,234.5"), 1234.5);
  EXPECT_EQ(parse_printed_number("1,234,567"), 1234567);
  EXPECT_EQ(parse_printed_number("1234,5"), 1234.5);
  EXPECT_EQ(parse_printed_number("1,234"), std::nullopt);
}

TEST(ShellArguments, SplitWithShellQuoting) {
  EXPECT_EQ(shell_split(R"(-Da="it's here" -Db='say "hi"'  c\ d '' -Dp=C:\\x)"),
            (StringList{"-Da=it's here", "-Db=say \"hi\"", "c d", "", "-Dp=C:\\x"}));
  EXPECT_CONTAINS(capture_error([] { shell_split("-Da='open"); }), "quote");
  const StringList arguments = {"a b", "it's", "$(x)", "", "\\"};
  EXPECT_EQ(shell_split(shell_join(arguments)), arguments);
}

}  // namespace
}  // namespace tessera::lab
