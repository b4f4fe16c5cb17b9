#include "experiments/run/slurm.h"

#include <fcntl.h>

#include <format>
#include <print>
#include <span>

#include "experiments/run/executor.h"
#include "experiments/run/machine.h"
#include "experiments/support/error.h"
#include "experiments/support/process.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kMaxArraySize = 1000;  // Slurm's default MaxArraySize minus one
constexpr double kPollIntervalMs = 500;
constexpr double kCancelTimeoutMs = 300e3;

using Task = std::vector<RunId>;

std::string format_job_name_option(const ResultsDirectory& directory) {
  return "--name=tessera-lab-" + hash_text(directory.path().string()).substr(0, 10);
}

std::string run_slurm_command(const StringList& command) {
  if (find_program(command[0], ".").empty()) throw_error("--executor slurm needs Slurm's {} on PATH", command[0]);
  const CommandOutput result = capture_output({command});
  if (!result.exit_status.is_success()) throw_error("{} failed: {}", command[0], trim(result.output));
  return result.standard_output;
}

std::vector<Task> group_into_tasks(const Plan& plan, const std::vector<RunId>& runs) {
  std::vector<Task> tasks;
  for (const RunId& run : runs) {
    const bool extends_last_task = !tasks.empty() && tasks.back()[0].repetition == run.repetition &&
                                   plan.cells[tasks.back()[0].cell].workload == plan.cells[run.cell].workload;
    if (!extends_last_task) tasks.emplace_back();
    tasks.back().push_back(run);
  }
  return tasks;
}

// User-supplied names and flags stay in plan.json: the script contains only two quoted paths and the cell ids.
std::string build_batch_script(const Plan& plan, const ResultsDirectory& directory, std::span<const Task> tasks) {
  std::string script = std::format("#!/bin/sh\nresults={}\n", shell_quote(directory.path().string()));
  script += "exec >\"$results/slurm/task-$SLURM_ARRAY_TASK_ID.txt\" 2>&1\ncase $SLURM_ARRAY_TASK_ID in\n";
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    script += std::format("{}) set --", index);
    for (const RunId& run : tasks[index]) script += std::format(" {}/{}", plan.cells[run.cell].id, run.repetition);
    script += " ;;\n";
  }
  return script + std::format("esac\nexec {} task \"$results\" \"$@\"\n", shell_quote(get_executable_path().string()));
}

// Slurm accounting may be disabled, so progress is read from the runs' result files.
void run_job_array(const Plan& plan, const ResultsDirectory& directory, std::span<const Task> tasks,
                   std::size_t& finished_count, std::size_t total_count) {
  const fs::path job_directory = directory.path() / "slurm";
  fs::remove_all(job_directory);
  fs::create_directories(job_directory);
  write_file(job_directory / "job.sh", build_batch_script(plan, directory, tasks));
  StringList command = {"sbatch",
                        "--wait",
                        "--output=/dev/null",
                        "--job-" + format_job_name_option(directory).substr(2),
                        std::format("--array=0-{}", tasks.size() - 1),
                        std::format("--cpus-per-task={}", plan.experiment.cpus)};
  append_all(command, plan.experiment.slurm_options);
  command.push_back(job_directory / "job.sh");
  Process sbatch({.command = command,
                  .directory = job_directory,
                  .cleanup_command = {"scancel", format_job_name_option(directory)}},
                 open_file(job_directory / "sbatch.txt", O_WRONLY | O_CREAT));
  std::print(stderr, "Waiting for a Slurm array of {}.\n", format_count(tasks.size(), "task"));

  std::vector<std::size_t> finished(tasks.size());
  for (bool has_exited = false;;) {
    std::optional<std::size_t> unfinished_task;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      for (std::size_t& next = finished[index]; next < tasks[index].size(); ++next) {
        const auto [cell, repetition] = tasks[index][next];
        const auto result = directory.load_result(plan.cells[cell], repetition);
        if (!result) break;
        print_progress(plan.cells[cell], repetition, *result, ++finished_count, total_count);
      }
      if (!unfinished_task && finished[index] < tasks[index].size()) unfinished_task = index;
    }
    if (!unfinished_task) return;
    if (has_exited) {
      const fs::path task_output = job_directory / std::format("task-{}.txt", *unfinished_task);
      const StringList lines =
          split(read_file(fs::exists(task_output) ? task_output : job_directory / "sbatch.txt"), '\n');
      throw_error("Slurm ended with task {} unfinished; the same command resumes. Last output line: {}",
                  *unfinished_task, lines.empty() ? "none" : lines.back());
    }
    has_exited = sbatch.wait_for_exit(kPollIntervalMs).has_value();
  }
}

}  // namespace

void cancel_stale_jobs(const ResultsDirectory& directory) {
  const double deadline_ms = get_steady_time_ms() + kCancelTimeoutMs;
  while (!trim(run_slurm_command({"squeue", "--noheader", "--me", "--format=%i", format_job_name_option(directory)}))
              .empty()) {
    if (get_steady_time_ms() > deadline_ms) {
      throw_error("squeue {} still lists jobs {} s after scancel", format_job_name_option(directory),
                  kCancelTimeoutMs / 1e3);
    }
    run_slurm_command({"scancel", format_job_name_option(directory)});
    sleep_ms(kPollIntervalMs);
  }
}

void execute_on_slurm(const Plan& plan, const ResultsDirectory& directory, const std::vector<RunId>& runs) {
  const std::vector<Task> tasks = group_into_tasks(plan, runs);
  std::size_t finished_count = 0;
  for (std::size_t first = 0; first < tasks.size(); first += kMaxArraySize) {
    if (first > 0) cancel_stale_jobs(directory);
    run_job_array(plan, directory, std::span(tasks).subspan(first, std::min(kMaxArraySize, tasks.size() - first)),
                  finished_count, runs.size());
  }
}

void run_slurm_task(const ResultsDirectory& directory, const StringList& runs) {
  const Plan plan = directory.load_plan();
  std::map<std::string, std::size_t> cells;
  for (std::size_t index = 0; index < plan.cells.size(); ++index) cells[plan.cells[index].id] = index;
  Task task;
  for (const auto& run : runs) {
    const StringList parts = split(run, '/');
    if (parts.size() != 2 || !cells.contains(parts[0]) || !(parse_number(parts[1]) >= 1))
      throw_error("the plan has no run {}", run);
    task.push_back({cells[parts[0]], std::stoul(parts[1])});
  }
  // Slurm may not pin its tasks, and VM ergonomics depend on the number of visible CPUs.
  const auto locks = pin_to_cpus(plan.experiment.cpus);
  execute_locally(plan, directory, task);
}

}  // namespace tessera::lab
