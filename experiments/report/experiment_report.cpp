#include "experiments/report/experiment_report.h"

#include <format>
#include <map>
#include <set>

#include "experiments/report/comparison_tables.h"
#include "experiments/report/event_sections.h"
#include "experiments/report/findings.h"
#include "experiments/report/run_timelines.h"
#include "experiments/report/sweep_charts.h"

namespace tessera::lab {
namespace {

constexpr double kMaxOtherLoad = 0.2;
constexpr std::size_t kMaxNotes = 30;
constexpr std::size_t kMaxCommands = 200;
constexpr std::size_t kMaxDetailedWorkloads = 30;

// Adds each finding of any successful run, with the evidence of the first run that has it.
void add_log_findings(const CellResult& result, FindingList& list, const std::string& subject) {
  std::map<std::string, std::set<std::size_t>> repetitions_by_title;
  for (const Measurement& run : result.runs) {
    if (!run.result.is_success()) continue;
    for (const Finding& finding : result.findings_by_repetition.at(run.repetition))
      repetitions_by_title[finding.title].insert(run.repetition);
  }
  for (const auto& [repetition, findings] : result.findings_by_repetition) {
    for (const Finding& finding : findings) {
      const std::set<std::size_t>& repetitions = repetitions_by_title[finding.title];
      if (repetitions.empty() || *repetitions.begin() != repetition) continue;
      list.add_finding(std::format("{}, run {} ({} of {})", subject, repetition, repetitions.size(),
                                   format_count(result.count_successful_runs(), "run")),
                       finding);
    }
  }
}

// Adds the findings that depend on run results instead of GC logs.
void add_run_findings(const CellResult& result, FindingList& list, const std::string& subject) {
  std::size_t disturbed_count = 0;
  double max_other_load = 0;
  std::pair<double, double>
      longest_step;  // the longest step that exceeds the logged pauses, and that run's longest pause
  StringList custom_metric_errors;
  StringList request_warnings;
  for (const Measurement& run : result.runs) {
    if (!run.result.is_success()) continue;
    disturbed_count += run.result.other_load > kMaxOtherLoad ? 1 : 0;
    max_other_load = std::max(max_other_load, run.result.other_load);
    const auto step = run.metrics.find("stall_ms");
    // A step over 5% of the wall time is attributed to the program's own work.
    const bool is_stall = step != run.metrics.end() && run.metrics.contains("max_ms") &&
                          step->second > 1.5 * run.metrics.at("max_ms") + 5 && step->second < run.result.wall_ms / 20;
    if (is_stall) longest_step = std::max(longest_step, {step->second, run.metrics.at("max_ms")});
    if (!run.custom_metric_errors.empty()) custom_metric_errors = run.custom_metric_errors;
    if (run.requests && !run.requests->warnings.empty()) request_warnings = run.requests->warnings;
  }
  if (!request_warnings.empty()) {
    list.add_finding(subject, {"The service did not sustain its load", request_warnings,
                               "Its request latencies are not comparable with those of a setting that did."});
  }
  if (disturbed_count > 0) {
    list.add_finding(subject, {"Other load disturbed some runs",
                               {std::format("In {} of {} runs, other processes used up to {:.0f}% of the CPUs.",
                                            disturbed_count, result.count_successful_runs(), 100 * max_other_load)},
                               "Such load can double the longest pauses. Repeat the experiment on a quiet machine."});
  }
  if (longest_step.first > 0) {
    list.add_finding(
        subject,
        {"The program saw a longer stall than the log shows",
         {std::format("One step took {} ms in a run whose longest pause was {} ms.", format_rounded(longest_step.first),
                      format_rounded(longest_step.second))},
         "Pauses close together add up, so see the utilization curve. Compilation and busy CPUs also stall a step."});
  }
  if (!custom_metric_errors.empty()) {
    list.add_finding(subject,
                     {"A metric is missing", custom_metric_errors,
                      "Check the pattern against output.txt or load.txt in a run's directory. Numbers such as 1,234 "
                      "are ambiguous."});
  }
}

void add_summary(Document& document, const Results& results) {
  const Plan& plan = results.plan;
  document.add_text(Text::kConclusion, format_conclusion(results));
  if (!plan.tuning.flags.empty()) document.add_text(Text::kCode, shell_join(plan.tuning.flags));
  for (const FlagEffect& effect : plan.tuning.effects) document.add_text(Text::kNote, effect.description);
  if (plan.workloads.size() == 1) {
    add_metric_table(document, build_workload_table(results, plan.workloads[0].name));
  } else {
    document.add_block(build_ratio_table(results));
    const double min_sample_size =
        results.objective.percentile > 0 ? get_min_sample_size(results.objective.percentile) : 0;
    const auto is_undersampled = [&](const CellResult& result) {
      return !result.cell->is_trial && compute_mean(result.get_sample("pauses")) < min_sample_size;
    };
    if (std::any_of(results.cells.begin(), results.cells.end(), is_undersampled)) {
      document.add_text(
          Text::kNote, std::format("Where runs have under {} pauses, marked † below, the {} is merely the longest one.",
                                   min_sample_size, results.objective.label));
    }
  }
  if (const Table failures = build_failures_table(results); !failures.rows.empty()) document.add_block(failures);
  document.summary_block_count = document.blocks.size();
  document.add_text(
      Text::kNote,
      std::format(
          "Metrics are means over runs, with 95% confidence intervals below them; a maximum is the largest of "
          "all runs. Ratios compare the means with those of {}, and are colored where the interval excludes 1.{}",
          results.baseline, plan.workloads.size() > 1 ? " Overall is their geometric mean over the workloads." : ""));
  for (std::size_t i = 0; i < std::min(plan.notes.size(), kMaxNotes); ++i)
    document.add_text(Text::kNote, plan.notes[i]);
}

// Beyond kMaxSeries settings, charts show only the best, the baseline and the one with the longest pause, recolored.
void add_pauses(Document& document, const Results& results, const std::string& workload) {
  std::vector<const CellResult*> cells = results.get_ranked_cells(workload);
  std::erase_if(cells, [](const CellResult* result) { return result->count_successful_runs() == 0; });
  std::vector<const PauseProfile*> profiles;
  std::vector<PauseProfile> recolored;
  recolored.reserve(kMaxSeries);
  double max_pause_ms = 0;
  for (const CellResult* result : cells) max_pause_ms = std::max(max_pause_ms, result->pauses.max_pause_ms);
  const auto max_pause_cell = std::find_if(cells.begin(), cells.end(),
                                           [&](auto* result) { return result->pauses.max_pause_ms == max_pause_ms; });
  const bool exceeds_series_limit = results.ranking.size() > kMaxSeries;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!exceeds_series_limit) {
      profiles.push_back(&cells[i]->pauses);
    } else if (i < kMaxSeries / 2 || cells[i] == *max_pause_cell || cells[i]->cell->setting == results.baseline) {
      recolored.emplace_back(cells[i]->pauses).color = static_cast<int>(profiles.size());
      profiles.push_back(&recolored.back());
    }
  }
  if (profiles.size() < cells.size())
    document.add_text(Text::kNote,
                      "The next charts show the best settings, the baseline, and the one with the longest pause.");
  add_pause_sections(document, workload, profiles, kMaxTimelinePoints / results.plan.workloads.size());
}

// G1 cells come first, because they log policy decisions.
void add_event_logs(Document& document, const Results& results, const std::string& workload,
                    const EventLogsByCell& event_logs, std::size_t& shown_count) {
  std::vector<const CellResult*> cells = results.get_ranked_cells(workload);
  std::stable_partition(cells.begin(), cells.end(),
                        [](const CellResult* result) { return result->cell->collector == "g1"; });
  const std::size_t per_workload_limit = std::clamp<std::size_t>(kMaxEventLogs / results.plan.workloads.size(), 1, 2);
  const std::size_t limit = std::min(shown_count + per_workload_limit, kMaxEventLogs);
  for (const CellResult* result : cells) {
    if (shown_count == limit || !event_logs.contains(result)) continue;
    add_event_sections(document, result->cell->setting, event_logs.at(result));
    ++shown_count;
  }
}

void add_workload(Document& document, const Results& results, const std::string& workload, bool includes_charts,
                  std::size_t& shown_event_log_count) {
  const Plan& plan = results.plan;
  document.add_text(Text::kSection, workload);
  if (plan.workloads.size() > 1) {
    Table table = build_workload_table(results, workload);
    table.terminal_heading = workload;
    add_metric_table(document, table);
  }
  document.add_block(build_secondary_metrics_table(results, workload));
  if (const Table trials = build_trials_table(results, workload); !trials.rows.empty()) document.add_block(trials);
  if (!includes_charts) return;
  if (plan.experiment.kind == "sweep") add_sweep_charts(document, results, workload);
  if (plan.experiment.kind == "sweep") document.add_block(build_trade_off_chart(results, workload));
  if (plan.experiment.kind == "tune") document.add_block(build_search_chart(results, workload));
  const EventLogsByCell event_logs = read_event_logs(results, workload);
  add_run_timelines(document, results, workload, event_logs);
  add_pauses(document, results, workload);
  add_event_logs(document, results, workload, event_logs, shown_event_log_count);
}

void add_methodology(Document& document, const Results& results) {
  const Plan& plan = results.plan;
  const Experiment& experiment = plan.experiment;
  document.add_text(Text::kSection, "How this was measured");
  document.add_text(Text::kCode, plan.command);
  const std::string window = experiment.warmup_is_setup        ? "each run after its set-up"
                             : experiment.warmup_ms > 0        ? std::format("each run after a warm-up of {} s",
                                                                             format_rounded(experiment.warmup_ms / 1e3))
                             : experiment.service.is_enabled() ? "each run from when the service was ready"
                                                               : "each run from launch to exit";
  document.add_text(
      Text::kParagraph,
      std::format(
          "Runs were interleaved, {}, and the metrics cover {}. \"Over ideal\" divides a setting's time by the least "
          "time outside "
          "pauses of any setting of its VM: a lower bound on what collection costs. To repeat the experiment, run "
          "tessera-lab run experiment.toml --out DIR.",
          experiment.executor == "slurm" ? std::format("as Slurm tasks of {}", format_count(experiment.cpus, "CPU"))
                                         : std::format("{} at a time", experiment.jobs),
          window));
  Table versions = {.header = {"Part", "Version"}, .text_column_count = 2};
  for (const Vm& vm : plan.vms) versions.rows.push_back({{vm.name}, {vm.version + ", content hash " + vm.build.hash}});
  versions.rows.push_back({{"tessera-lab"}, {TESSERA_VERSION}});
  versions.rows.push_back({{experiment.executor == "slurm" ? "Submitting machine" : "Machine"}, {plan.machine}});
  document.add_block(versions);

  Table commands = {
      "Each setting's command, without its logging flags, and the flags in force", {"Setting", "Command"}, 2};
  for (const Cell& cell : plan.cells) {
    if (cell.is_trial || commands.rows.size() == kMaxCommands) continue;
    StringList effective;
    for (const auto& [name, value] : cell.effective) effective.push_back(std::format("{}={}", name, value));
    commands.rows.push_back(
        {{cell.workload + ", " + cell.setting}, {shell_join(plan.build_command(cell)), join(effective, " ")}});
  }
  document.add_block(commands);
}

}  // namespace

std::vector<Finding> collect_findings(const Results& results) {
  FindingList list;
  for (const CellResult& result : results.cells) {
    if (result.cell->is_trial || result.count_successful_runs() == 0) continue;
    const std::string subject =
        (results.plan.workloads.size() > 1 ? result.cell->workload + ", " : "") + result.cell->setting;
    add_log_findings(result, list, subject);
    add_run_findings(result, list, subject);
  }
  return list.get_findings();
}

Document build_experiment_report(const Results& results) {
  const Plan& plan = results.plan;
  const std::string& kind = plan.experiment.kind;
  StringList workloads;
  for (const Workload& workload : plan.workloads) workloads.push_back(workload.name);
  Document document = {
      std::format("{} on {}",
                  kind == "tune"    ? "GC tuning"
                  : kind == "sweep" ? "GC flag sweep"
                                    : "GC comparison",
                  workloads.size() > 4 ? format_count(workloads.size(), "workload") : join(workloads, ", "))};
  add_summary(document, results);
  std::size_t shown_event_log_count = 0;
  for (std::size_t i = 0; i < workloads.size(); ++i)
    add_workload(document, results, workloads[i], i < kMaxDetailedWorkloads, shown_event_log_count);
  document.add_text(Text::kSection, "Findings");
  const std::vector<Finding> findings = collect_findings(results);
  document.add_text(Text::kNote, findings.empty()
                                     ? "The logs show none of the usual causes of long pauses."
                                     : "Findings cover every run. The evidence is from the first run that has each.");
  for (const Finding& finding : findings) document.add_block(finding);
  add_methodology(document, results);
  return document;
}

}  // namespace tessera::lab
