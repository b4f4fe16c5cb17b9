// The experiment specification for compare, sweep, tune and run. A command-line option is equivalent to the key of the
// same name in an experiment file.
#pragma once

#include <map>
#include <optional>

#include "experiments/support/files.h"

namespace tessera::lab {

constexpr std::size_t kMaxRunCount = 100'000;

// The unparsed values of each option.
using ExperimentOptions = std::map<std::string, StringList>;

struct NameValue {
  std::string name;
  std::string value;
  bool operator==(const NameValue&) const = default;
};

// A flag, or "heap", and the values to try.
struct Axis {
  std::string name;
  StringList values;
};

// A constraint such as wall<=1.05x. The suffix x makes the limit relative to the baseline's metric.
struct Constraint {
  std::string text;
  std::string metric;
  bool is_upper_bound = true;
  double limit = 0;
  bool is_relative = false;
};

// The commands that start, probe and load a program that does not exit.
struct ServiceOptions {
  std::string start;
  std::string ready;
  std::string load;
  double duration_ms = 0;

  bool is_enabled() const { return !load.empty() || duration_ms > 0; }
};

// Runs a bundled workload's steps as requests that arrive on a fixed schedule.
struct OpenLoopOptions {
  double rate = 0;            // requests per second, over all threads
  double capacity_share = 0;  // or the fraction of the measured capacity
  std::size_t thread_count = 1;
  double duration_ms = 0;  // 0 runs the workload's own number of steps

  bool is_enabled() const { return rate > 0 || capacity_share > 0; }
};

// The HdrHistogram log of the user's program or load generator.
struct HistogramLogOptions {
  fs::path path;  // empty if the load generator prints the log
  std::string tag;
  std::optional<double> unit_ms;
};

struct Experiment {
  ExperimentOptions options;
  std::string kind = "compare";

  StringList workloads;
  fs::path suite;
  double scale = 1;
  StringList program;
  fs::path directory = ".";
  StringList watched_paths;
  ServiceOptions service;
  OpenLoopOptions open_loop;
  HistogramLogOptions histogram_log;

  std::vector<NameValue> vms;
  StringList collectors;
  std::vector<NameValue> configs;
  StringList flags;
  std::string heap;
  std::optional<double> goal_ms;
  std::vector<Axis> axes;
  std::size_t samples = 0;
  std::size_t seed = 1;

  std::size_t runs = 3;
  double timeout_ms = 3600e3;
  double warmup_ms = 0;
  bool warmup_is_setup = false;
  std::vector<NameValue> custom_metrics;
  std::string checksum = "^checksum (\\S+)$";

  std::string baseline;
  std::string objective = "p99";
  std::optional<bool> maximize;  // defaults to MetricInfo::higher_is_better
  std::vector<Constraint> constraints;
  double budget_ms = 600e3;

  std::string executor = "local";
  std::size_t jobs = 1;
  std::size_t cpus = 2;
  StringList slurm_options;

  // Whether a heap size is a multiple of the workload's minimum heap, such as 1.5x.
  bool has_heap_multiples() const;
  bool has_own_program() const { return !program.empty() || !service.start.empty(); }
  bool has_default_open_loop_warmup() const { return open_loop.is_enabled() && !options.contains("warmup"); }
  StringList get_custom_metric_names() const;
};

struct OptionSpec {
  std::string name;
  std::string value_name;  // empty for positional arguments
  bool is_repeatable;
  std::string experiment_kinds;  // space-separated; "" for all kinds
  std::string help;
  void (*apply)(Experiment&, const std::string& value);
};

const std::vector<OptionSpec>& get_option_specs();
// Ignores case and treats _ as -. Throws with a suggestion if `name` is unknown.
const OptionSpec& find_option_spec(const std::string& name);
// Throws on an invalid value or conflicting options. Does no I/O.
Experiment parse_experiment(const ExperimentOptions& options);

// The option values that all runs in one results directory must share.
std::map<std::string, std::string> get_experiment_identity(const Experiment& experiment);

}  // namespace tessera::lab
