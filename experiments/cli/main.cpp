// tessera-lab. Exit status: 0 on success, 1 if a run failed, 2 on a usage or I/O error, 130 if interrupted.
#include <print>

#include "experiments/cli/command_line.h"
#include "experiments/plan/toml_files.h"
#include "experiments/plan/workloads.h"
#include "experiments/report/data_files.h"
#include "experiments/report/experiment_report.h"
#include "experiments/run/executor.h"
#include "experiments/run/machine.h"
#include "experiments/run/slurm.h"
#include "experiments/search/capacity.h"
#include "experiments/search/minimum_heap.h"
#include "experiments/search/tuner.h"
#include "experiments/search/tuning_axes.h"
#include "experiments/support/error.h"
#include "experiments/support/process.h"

namespace tessera::lab {
namespace {

void write_report(const Document& document, const fs::path& directory, bool exports_charts) {
  write_file(directory / "report.html", render_html(document));
  write_file(directory / "report.md", render_markdown(document));
  if (exports_charts) export_charts(document, directory / "figures");
}

void print_report(const Document& document, const fs::path& directory) {
  std::print("{}", render_terminal_text(document));
  if (!directory.empty()) std::print("\nReport: {}\n", (directory / "report.html").string());
}

int report_results(const ResultsDirectory& directory, bool exports_charts) {
  const Results results(directory);
  write_file(directory.path() / "runs.csv", format_runs_csv(results));
  write_file(directory.path() / "summary.csv", format_summary_csv(results));
  write_file(directory.path() / "summary.json", format_summary_json(results));
  const Document document = build_experiment_report(results);
  write_report(document, directory.path(), exports_charts);
  print_report(document, directory.path());
  return results.count_failures() > 0 ? 1 : 0;
}

int run_analyze_command(const CommandLine& command_line) {
  if (command_line.exports_charts && command_line.output_directory.empty()) throw_error("--figures needs --out DIR");
  const bool would_overwrite = fs::exists(command_line.output_directory / "report.html") ||
                               fs::exists(command_line.output_directory / "report.md") ||
                               fs::exists(command_line.output_directory / "plan.json");
  if (!command_line.output_directory.empty() && would_overwrite &&
      !fs::exists(command_line.output_directory / "logs.json"))
    throw_error("{} contains another report. Set --out to a new directory", command_line.output_directory.string());
  const std::vector<AnalyzedLog> logs =
      analyze_logs(command_line.operands, parse_experiment(command_line.experiment_options).goal_ms);
  if (command_line.json) std::print("{}", format_logs_json(logs));
  if (command_line.json && command_line.output_directory.empty()) return 0;
  const Document document = build_log_report(logs, command_line.command_text);
  if (!command_line.output_directory.empty()) {
    fs::create_directories(command_line.output_directory);
    write_file(command_line.output_directory / "logs.json", format_logs_json(logs));
    write_file(command_line.output_directory / "logs.csv", format_logs_csv(logs));
    write_report(document, command_line.output_directory, command_line.exports_charts);
  }
  if (!command_line.json) print_report(document, command_line.output_directory);
  return 0;
}

ExperimentOptions collect_experiment_options(const CommandLine& command_line) {
  ExperimentOptions experiment_options = command_line.experiment_options;
  if (experiment_options.contains("directory"))
    experiment_options["directory"].back() = fs::weakly_canonical(fs::absolute(experiment_options["directory"].back()));
  if (command_line.command == "run") {
    experiment_options.merge(read_experiment_file(command_line.operands[0]));
    return experiment_options;
  }
  experiment_options["kind"] = {command_line.command};
  experiment_options.try_emplace("directory", StringList{fs::current_path()});
  if (!command_line.operands.empty()) experiment_options["workloads"] = command_line.operands;
  return experiment_options;
}

void print_notes(const Plan& plan) {
  for (const auto& note : plan.notes) std::print(stderr, "Note: {}\n", note);
}

void print_plan(Plan& plan, Planner& planner, const ResultsDirectory& directory) {
  const Experiment& experiment = plan.experiment;
  if (experiment.kind == "tune") {
    std::print("Tuning would search for {} s over:\n", format_rounded(experiment.budget_ms / 1e3));
    for (const auto& [base, axes] : get_tuning_spaces(plan, planner)) {
      if (planner.get_base_settings().size() > 1) std::print("{}:\n", trim(base.vm + " " + base.collector));
      for (const Axis& axis : axes) std::print("  {}={}\n", axis.name, join(axis.values, ","));
    }
    return;
  }
  planner.add_cells();
  if (plan.experiment.has_heap_multiples())
    plan.add_note("The minimum heap is searched for first, so the heap sizes are not shown here.");
  for (const Cell& cell : plan.cells)
    std::print("{}, {}:\n  {}\n", cell.workload, cell.setting, shell_join(plan.build_command(cell)));
  const std::vector<RunId> runs = list_measured_runs(plan);
  const auto finished = std::count_if(
      runs.begin(), runs.end(), [&](RunId run) { return directory.is_finished(plan.cells[run.cell], run.repetition); });
  std::print("{} in all, {} of each; {} already finished.\n", format_count(runs.size(), "run"), experiment.runs,
             finished);
  for (const auto& note : plan.notes) std::print("Note: {}\n", note);
}

// Validates the plan before it creates the results directory or starts a run.
int run_experiment(const CommandLine& command_line) {
  Plan plan;
  plan.experiment = parse_experiment(collect_experiment_options(command_line));
  plan.command = command_line.command_text;
  plan.machine = describe_machine();
  if (command_line.output_directory.empty() && command_line.command != "run" && !command_line.dry_run)
    throw_error("--out DIR is required: the results directory");
  ResultsDirectory directory(
      !command_line.output_directory.empty()
          ? command_line.output_directory
          : "results" /
                fs::path(command_line.command == "run" ? command_line.operands[0] : command_line.command).stem());
  install_interrupt_handlers();

  Planner planner(plan, directory.get_classes_directory());
  if (!command_line.output_directory.empty() || !command_line.dry_run) directory.check_same_experiment(plan);
  if (command_line.dry_run) {
    print_plan(plan, planner, directory);
    return 0;
  }
  const bool is_tuning = plan.experiment.kind == "tune";
  if (!is_tuning) planner.add_cells();
  if (!is_tuning && !plan.experiment.has_heap_multiples()) directory.merge_stored_plan(plan);
  directory.create_and_lock();
  if (command_line.retry_failed) directory.remove_failed_results();
  compile_workloads(plan.experiment, directory.get_classes_directory());
  if (plan.experiment.has_heap_multiples()) plan.cells.clear();
  calibrate_request_rates(plan, planner, directory);

  if (is_tuning) {
    tune_flags(plan, planner, directory);
  } else {
    if (plan.experiment.has_heap_multiples()) {
      find_minimum_heaps(plan, planner, directory);
      planner.add_cells();
      directory.merge_stored_plan(plan);
    }
    print_notes(plan);
    check_finished_runs(plan, directory);
    execute_runs(plan, directory, list_measured_runs(plan));
  }
  directory.save_plan(plan);
  std::print(stderr, "\n");
  return report_results(directory, command_line.exports_charts);
}

int dispatch_command(const CommandLine& command_line) {
  if (command_line.command.empty()) return 0;
  if (command_line.command == "analyze") return run_analyze_command(command_line);
  if (command_line.command == "report")
    return report_results(ResultsDirectory(command_line.operands[0]), command_line.exports_charts);
  if (command_line.command != "task") return run_experiment(command_line);
  install_interrupt_handlers();
  run_slurm_task(ResultsDirectory(command_line.operands[0]),
                 {command_line.operands.begin() + 1, command_line.operands.end()});
  return 0;
}

}  // namespace
}  // namespace tessera::lab

int main(int count, char** arguments) {
  using namespace tessera::lab;
  try {
    return dispatch_command(read_command_line({arguments + 1, arguments + count}));
  } catch (const Interrupted&) {
    std::print(stderr, "\ntessera-lab: interrupted. Finished runs are kept, and the same command resumes.\n");
    return 130;
  } catch (const std::exception& error) {
    std::print(stderr, "tessera-lab: {}\n", error.what());
    return 2;
  }
}
