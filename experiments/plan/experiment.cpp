#include "experiments/plan/experiment.h"

#include <cmath>
#include <format>
#include <set>
#include <span>

#include "experiments/plan/ranges.h"
#include "experiments/stats/metrics.h"
#include "experiments/support/error.h"
#include "experiments/support/output_patterns.h"

namespace tessera::lab {
namespace {

using StringRef = const std::string&;

double require_positive(std::optional<double> value, StringRef text, std::string_view expected) {
  if (!value || *value <= 0) throw_error("`{}` is not {}", text, expected);
  return *value;
}

std::size_t parse_positive_integer(StringRef text, std::size_t max_value) {
  const auto value = parse_number(text);
  if (!value || *value < 1 || *value > max_value || *value != std::floor(*value)) {
    throw_error("`{}` is not an integer from 1 to {}", text, max_value);
  }
  return static_cast<std::size_t>(*value);
}

double parse_duration(StringRef text) {
  return require_positive(parse_duration_ms(text, 1e3), text, "a time such as 500ms, 30s or 10m");
}

std::string parse_choice(StringRef text, const StringList& choices) {
  if (!is_one_of(to_lower(text), choices)) throw_error("`{}` is not one of {}", text, join(choices, ", "));
  return to_lower(text);
}

// A name may itself begin with '='.
NameValue parse_name_value(StringRef text, std::string_view expected_format) {
  const std::size_t equals = text.find('=', 1);
  if (equals == std::string::npos) throw_error("`{}` is not of the form {}", text, expected_format);
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

template <class Item>
void add_unique_item(std::vector<Item>& items, Item item) {
  for (const Item& other : items) {
    if (other.name == item.name) throw_error("`{}` is specified twice", item.name);
  }
  items.push_back(std::move(item));
}

void append_list_items(StringList& items, StringRef list) {
  for (const auto& item : split(list, ',')) {
    if (!is_one_of(item, items)) items.push_back(item);
  }
}

StringList parse_vm_flags(StringRef text) {
  StringList flags = shell_split(text);
  if (!flags.empty() && !flags[0].starts_with('-'))
    throw_error("`{}` is not a VM flag, such as -XX:NewRatio=3", flags[0]);
  return flags;
}

void add_axis(Experiment& experiment, StringRef text) {
  auto [name, list] = parse_name_value(text, "FLAG=VALUES");
  if (name.starts_with("-XX:")) name.erase(0, 4);
  if (name.starts_with("-X")) name.erase(0, 1);
  Axis axis = {to_lower(name) == "heap" ? "heap" : name, {}};
  std::set<std::string> seen;
  for (const auto& item : split(list, ',')) {
    StringList values = {item};
    if (contains(item, "..")) values = expand_range(item);
    for (std::string& value : values) {
      if (const auto ms = parse_duration_ms(value, 1); ms && to_lower(name).ends_with("millis"))
        value = std::format("{}", *ms);
      if (axis.name == "heap") {
        value = to_lower(value);
        require_positive(value.ends_with('x') ? parse_number(value.substr(0, value.size() - 1)) : parse_size(value),
                         value, "a heap size such as 512m, or a multiple of the minimum such as 2x");
      }
      if (seen.insert(value).second) axis.values.push_back(value);
    }
  }
  if (axis.values.empty()) throw_error("`{}` has no values", text);
  add_unique_item(experiment.axes, axis);
}

void add_constraint(Experiment& experiment, StringRef text) {
  const std::size_t operator_index = text.find_first_of("<>");
  if (operator_index == std::string::npos) throw_error("`{}` is not a constraint such as wall<=1.05x or max<=20", text);
  std::string limit(trim(text.substr(operator_index + (text[operator_index + 1] == '=' ? 2 : 1))));
  const bool is_relative = to_lower(limit).ends_with('x');
  if (is_relative) limit.pop_back();
  const std::string metric(trim(text.substr(0, operator_index)));
  // For a size, the suffixes m and g have their meaning in VM flags.
  const bool is_size =
      is_one_of(to_lower(metric), {"memory", "peak_rss_mb"}) && !parse_number(limit) && parse_size(limit);
  const auto value = is_size ? parse_size(limit).transform([](double bytes) { return bytes / (1 << 20); })
                             : parse_printed_quantity(limit).or_else([&] { return parse_duration_ms(limit, 1); });
  if (!value) throw_error("`{}` does not end in a number such as 20, 20ms or 1.05x", text);
  experiment.constraints.push_back({text, metric, text[operator_index] == '<', *value, is_relative});
}

void add_vm(Experiment& experiment, StringRef text) {
  const bool has_name = text.find('=', 1) < text.find(" -");
  const NameValue vm = has_name ? parse_name_value(text, "NAME=COMMAND") : NameValue{text, text};
  if (shell_split(vm.value).empty()) throw_error("`{}` has no command", text);
  add_unique_item(experiment.vms, vm);
}

void add_config(Experiment& experiment, StringRef text) {
  const NameValue config = parse_name_value(text, "NAME=FLAGS");
  if (config.name.starts_with("-X")) throw_error("`{}` needs a name, as in NAME='FLAGS'", text);
  parse_vm_flags(config.value);
  add_unique_item(experiment.configs, config);
}

void add_metric(Experiment& experiment, StringRef text) {
  const NameValue custom_metric = parse_name_value(text, "NAME=REGEX");
  check_pattern(custom_metric.value);
  // A custom metric hides a later built-in metric of the same name, so that experiments of version 1 stay valid.
  constexpr std::size_t kVersion1MetricCount = 26;
  for (const MetricInfo& metric : std::span(get_builtin_metrics()).first(kVersion1MetricCount)) {
    if (is_one_of(custom_metric.name, {metric.key, metric.name}))
      throw_error("`{}` is the name of a built-in metric", custom_metric.name);
  }
  add_unique_item(experiment.custom_metrics, custom_metric);
}

void set_goal(Experiment& experiment, StringRef text) {
  experiment.goal_ms = require_positive(parse_duration_ms(text, 1), text, "a time such as 10 or 10ms");
}

void set_rate(Experiment& experiment, StringRef text) {
  const bool is_share = text.ends_with('%');
  const double value = require_positive(parse_number(text.substr(0, text.size() - (is_share ? 1 : 0))), text,
                                        "a request rate per second such as 5000, or a share of capacity such as 50%");
  if (is_share && value > 100) throw_error("`{}` exceeds 100% of capacity", text);
  if (is_share) {
    experiment.open_loop.capacity_share = value / 100;
  } else {
    experiment.open_loop.rate = value;
  }
}

// The option `rate` is applied first.
void set_duration(Experiment& experiment, StringRef text) {
  (experiment.open_loop.is_enabled() ? experiment.open_loop.duration_ms : experiment.service.duration_ms) =
      parse_duration(text);
}

void set_objective(Experiment& experiment, StringRef metric, bool maximize) {
  if (experiment.maximize) throw_error("minimize and maximize are mutually exclusive");
  experiment.objective = metric;
  experiment.maximize = maximize;
}

void check_consistency(const Experiment& experiment) {
  const ServiceOptions& service = experiment.service;
  const HistogramLogOptions& histogram_log = experiment.histogram_log;
  const std::pair<bool, const char*> violations[] = {
      {experiment.has_own_program() && !experiment.workloads.empty(),
       "workloads cannot be combined with program or start"},
      {!experiment.program.empty() && !service.start.empty(), "start and program are mutually exclusive"},
      {!service.is_enabled() && !(service.start + service.ready).empty(), "start and ready require load or duration"},
      {service.is_enabled() && !experiment.has_own_program(),
       "load and duration require start or java's arguments after --; a bundled workload takes duration with rate"},
      {experiment.open_loop.is_enabled() && experiment.has_own_program(),
       "rate applies only to bundled workloads: set the rate of a service in its load command"},
      {!experiment.open_loop.is_enabled() && experiment.options.contains("threads"), "threads requires rate"},
      {!experiment.has_own_program() &&
           (!histogram_log.path.empty() || !histogram_log.tag.empty() || histogram_log.unit_ms),
       "histogram-log, histogram-tag and histogram-unit require start or java's arguments after --"},
      {!histogram_log.path.empty() && (experiment.jobs > 1 || experiment.executor == "slurm"),
       "concurrent runs would share the file of histogram-log: make the load command print the log instead"},
      {!service.load.empty() && service.duration_ms > 0, "load and duration are mutually exclusive"},
      {experiment.has_own_program() && experiment.options.contains("scale"), "scale applies only to bundled workloads"},
      {experiment.has_own_program() && experiment.warmup_is_setup, "warmup `setup` applies only to bundled workloads"},
      {experiment.kind == "sweep" && experiment.axes.empty(), "a sweep needs --vary FLAG=VALUES"},
      {experiment.kind == "tune" && experiment.has_heap_multiples(),
       "tune takes heap sizes, not multiples: find them with a sweep"},
      {experiment.executor == "slurm" && experiment.jobs > 1, "jobs applies only to --executor local"},
      {experiment.executor != "slurm" && (experiment.options.contains("cpus") || !experiment.slurm_options.empty()),
       "cpus and slurm-option need --executor slurm"},
  };
  for (const auto& [is_violated, message] : violations) {
    if (is_violated) throw_error("{}", message);
  }
  find_metric(experiment.objective, experiment.get_custom_metric_names());
  for (const Constraint& constraint : experiment.constraints)
    find_metric(constraint.metric, experiment.get_custom_metric_names());
}

}  // namespace

const std::vector<OptionSpec>& get_option_specs() {
  using ExperimentRef = Experiment&;
  static const std::vector<OptionSpec> keys = {
      {"kind", "", false, "", "",
       [](ExperimentRef experiment, StringRef value) {
         experiment.kind = parse_choice(value, {"compare", "sweep", "tune"});
       }},
      {"workloads", "", true, "", "",
       [](ExperimentRef experiment, StringRef value) { append_list_items(experiment.workloads, value); }},
      {"program", "", true, "", "",
       [](ExperimentRef experiment, StringRef value) { experiment.program.push_back(value); }},
      {"vm", "NAME=COMMAND", true, "", "a VM to run, with any flags of its own (default: tessera)", add_vm},
      {"collectors", "LIST", true, "", "such as g1,serial, or all that a VM offers",
       [](ExperimentRef experiment, StringRef value) { append_list_items(experiment.collectors, to_lower(value)); }},
      {"config", "NAME=FLAGS", true, "compare sweep", "a named set of VM flags to compare", add_config},
      {"flags", "FLAGS", true, "", "VM flags for every run; tuning starts from them",
       [](ExperimentRef experiment, StringRef value) { append_all(experiment.flags, parse_vm_flags(value)); }},
      {"heap", "SIZE", false, "", "sets -Xms and -Xmx (default: the workload's own)",
       [](ExperimentRef experiment, StringRef value) {
         experiment.heap = format_size(require_positive(parse_size(value), value, "a size such as 512m or 2g"));
       }},
      {"goal", "MS", false, "", "the pause goal: sets MaxGCPauseMillis, and is drawn in the report", set_goal},
      {"vary", "FLAG=VALUES", true, "sweep tune", "5,10,20 or 25..65:20 or 1m..32m:*2; heap=2x is twice the minimum",
       add_axis},
      {"samples", "N", false, "sweep", "run N random points of the grid",
       [](ExperimentRef experiment, StringRef value) {
         experiment.samples = parse_positive_integer(value, kMaxRunCount);
       }},
      {"seed", "N", false, "sweep tune", "for random choices (default: 1)",
       [](ExperimentRef experiment, StringRef value) { experiment.seed = parse_positive_integer(value, 1UL << 32); }},
      {"minimize", "METRIC", false, "", "the metric to rank or tune by (default: p99)",
       [](ExperimentRef experiment, StringRef value) { set_objective(experiment, value, false); }},
      {"maximize", "METRIC", false, "", "the metric to rank or tune by, where higher is better",
       [](ExperimentRef experiment, StringRef value) { set_objective(experiment, value, true); }},
      {"keep", "BOUND", true, "tune", "such as 'max<=20', or 'wall<=1.05x' of the starting flags' value",
       add_constraint},
      {"budget", "TIME", false, "tune", "for all runs together (default: 10m)",
       [](ExperimentRef experiment, StringRef value) { experiment.budget_ms = parse_duration(value); }},
      {"baseline", "NAME", false, "compare sweep", "the setting that ratios are taken against (default: the first)",
       [](ExperimentRef experiment, StringRef value) { experiment.baseline = value; }},
      {"runs", "N", false, "", "of each setting (default: 3)",
       [](ExperimentRef experiment, StringRef value) {
         experiment.runs = parse_positive_integer(value, kMaxRunCount);
       }},
      {"timeout", "TIME", false, "", "for one run (default: 1h)",
       [](ExperimentRef experiment, StringRef value) { experiment.timeout_ms = parse_duration(value); }},
      {"warmup", "TIME", false, "",
       "exclude this initial period from every metric; `setup` is a bundled workload's set-up",
       [](ExperimentRef experiment, StringRef value) {
         experiment.warmup_is_setup = to_lower(value) == "setup";
         if (!experiment.warmup_is_setup && parse_duration_ms(value, 1) != 0)
           experiment.warmup_ms = parse_duration(value);
       }},
      {"scale", "FACTOR", false, "", "multiplies a bundled workload's steps (default: 1)",
       [](ExperimentRef experiment, StringRef value) {
         experiment.scale = require_positive(parse_number(value), value, "a positive number such as 0.5");
       }},
      {"rate", "RATE", false, "", "run bundled workloads open-loop: 5000 requests a second, or 50% of capacity",
       set_rate},
      {"threads", "N", false, "", "that share the rate, each with its own instance of the workload (default: 1)",
       [](ExperimentRef experiment, StringRef value) {
         experiment.open_loop.thread_count = parse_positive_integer(value, 1024);
       }},
      {"suite", "DIR", false, "", "take workloads from this directory's suite.toml",
       [](ExperimentRef experiment, StringRef value) { experiment.suite = value; }},
      {"metric", "NAME=REGEX", true, "", "a metric from the output: the group of the last match; times in ms",
       add_metric},
      {"checksum", "REGEX", false, "", "output that all runs must agree on (default: a line `checksum X`)",
       [](ExperimentRef experiment, StringRef value) { check_pattern(experiment.checksum = value); }},
      {"start", "COMMAND", false, "", "a service's start script, which runs `java` from PATH or JAVA_HOME",
       [](ExperimentRef experiment, StringRef value) { experiment.service.start = value; }},
      {"ready", "COMMAND", false, "", "succeeds once the service is up",
       [](ExperimentRef experiment, StringRef value) { experiment.service.ready = value; }},
      {"load", "COMMAND", false, "", "the load generator; the service is stopped when it ends",
       [](ExperimentRef experiment, StringRef value) { experiment.service.load = value; }},
      {"duration", "TIME", false, "", "or measure the service, or the workload at --rate, for this long", set_duration},
      {"histogram-log", "FILE", false, "", "an HdrHistogram log of request latencies that each run writes",
       [](ExperimentRef experiment, StringRef value) { experiment.histogram_log.path = value; }},
      {"histogram-tag", "TAG", false, "", "the intervals to read, if that log has several tags",
       [](ExperimentRef experiment, StringRef value) { experiment.histogram_log.tag = value; }},
      {"histogram-unit", "UNIT", false, "", "of that log's values: ns, us or ms (default: ns)",
       [](ExperimentRef experiment, StringRef value) {
         experiment.histogram_log.unit_ms = parse_duration_ms("1" + parse_choice(value, {"ns", "us", "ms"}), 1);
       }},
      {"watch", "PATH", true, "", "more files of the program, whose change makes earlier runs stale",
       [](ExperimentRef experiment, StringRef value) { experiment.watched_paths.push_back(value); }},
      {"directory", "DIR", false, "", "where commands run and relative paths start",
       [](ExperimentRef experiment, StringRef value) { experiment.directory = value; }},
      {"jobs", "N", false, "", "runs at a time, which perturb one another's timings (default: 1)",
       [](ExperimentRef experiment, StringRef value) { experiment.jobs = parse_positive_integer(value, 256); }},
      {"executor", "NAME", false, "", "local or slurm",
       [](ExperimentRef experiment, StringRef value) {
         experiment.executor = parse_choice(value, {"local", "slurm"});
       }},
      {"cpus", "N", false, "", "for each Slurm task (default: 2)",
       [](ExperimentRef experiment, StringRef value) { experiment.cpus = parse_positive_integer(value, 1024); }},
      {"slurm-option", "OPTION", true, "", "passed to sbatch, such as --partition=long",
       [](ExperimentRef experiment, StringRef value) { experiment.slurm_options.push_back(value); }},
  };
  return keys;
}

const OptionSpec& find_option_spec(const std::string& name) {
  std::string normalized_name = to_lower(name);
  std::replace(normalized_name.begin(), normalized_name.end(), '_', '-');
  StringList names;
  for (const OptionSpec& key : get_option_specs()) {
    if (key.name == normalized_name) return key;
    names.push_back(key.name);
  }
  throw_error("unknown key `{}`.{}", name, suggest_name(normalized_name, names));
}

StringList Experiment::get_custom_metric_names() const {
  StringList names;
  for (const NameValue& custom_metric : custom_metrics) names.push_back(custom_metric.name);
  return names;
}

Experiment parse_experiment(const ExperimentOptions& options) {
  Experiment experiment;
  experiment.options = options;
  for (const OptionSpec& key : get_option_specs()) {
    const auto specified = options.find(key.name);
    if (specified == options.end()) continue;
    if (!key.experiment_kinds.empty() && !contains(key.experiment_kinds, experiment.kind)) {
      throw_error("`{}` is for {}, not for {}", key.name, join(split(key.experiment_kinds, ' '), " and "),
                  experiment.kind);
    }
    if (!key.is_repeatable && specified->second.size() != 1) throw_error("`{}` takes one value", key.name);
    try {
      for (const auto& value : specified->second) key.apply(experiment, value);
    } catch (const Error& error) {
      throw_error("{}: {}", key.name, error.what());
    }
  }
  check_consistency(experiment);
  return experiment;
}

std::map<std::string, std::string> get_experiment_identity(const Experiment& experiment) {
  const ServiceOptions& service = experiment.service;
  const OpenLoopOptions& open_loop = experiment.open_loop;
  std::map<std::string, std::string> identity = {
      {"kind", experiment.kind},
      {"program", shell_join(experiment.program)},
      {"directory", experiment.has_own_program() ? experiment.directory.string() : ""},
      {"scale", std::format("{}", experiment.scale)},
      {"flags", shell_join(experiment.flags)},
      {"heap", experiment.heap},
      {"goal", experiment.goal_ms ? std::format("{} ms", *experiment.goal_ms) : ""},
      {"warmup", experiment.has_default_open_loop_warmup() ? "the default"
                 : experiment.warmup_is_setup              ? "setup"
                                                           : std::format("{} ms", experiment.warmup_ms)},
      {"start", service.start},
      {"ready", service.ready},
      {"load", service.load},
      {"duration", std::format("{} ms", service.duration_ms + open_loop.duration_ms)},
      {"rate", open_loop.capacity_share > 0 ? std::format("{:g}%", 100 * open_loop.capacity_share)
                                            : std::format("{}", open_loop.rate)},
      {"threads", std::to_string(open_loop.thread_count)},
      {"histogram-log", experiment.histogram_log.path.string()},
      {"executor", experiment.executor},
      {"jobs", std::to_string(experiment.jobs)},
      {"cpus", std::to_string(experiment.cpus)},
  };
  // Each search step depends on the previous ones, so tuning can be resumed but not extended.
  static const StringList kSearchKeys = {"workloads", "vm",       "collectors", "vary",  "seed",
                                         "minimize",  "maximize", "keep",       "budget"};
  for (const auto& [key, values] : experiment.options) {
    if (experiment.kind == "tune" && is_one_of(key, kSearchKeys)) identity[key] = join(values, " ");
  }
  return identity;
}

bool Experiment::has_heap_multiples() const {
  return std::ranges::any_of(
      axes, [](const Axis& axis) { return axis.name == "heap" && contains(join(axis.values, ""), "x"); });
}

}  // namespace tessera::lab
