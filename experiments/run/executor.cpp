#include "experiments/run/executor.h"

#include <atomic>
#include <format>
#include <future>
#include <print>

#include "experiments/run/measurements.h"
#include "experiments/run/single_run.h"
#include "experiments/run/slurm.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

// Detects changes to the files of a plan's VMs and programs.
class RebuildDetector {
 public:
  explicit RebuildDetector(const Plan& plan) {
    for (const Vm& vm : plan.vms) track_build(vm.name, vm.build);
    for (const Workload& workload : plan.workloads) track_build(workload.name, workload.build);
  }

  void check_unchanged() const {
    for (const TrackedBuild& tracked : tracked_builds_) {
      if (hash_file_metadata(tracked.build->files) != tracked.metadata_hash) throw_rebuilt_error(tracked.name);
    }
  }

 private:
  struct TrackedBuild {
    std::string name;
    const BuildFingerprint* build;
    std::string metadata_hash;
  };

  static void throw_rebuilt_error(const std::string& name) {
    throw_error("{} was rebuilt during the experiment; stopping", name);
  }

  void track_build(const std::string& name, const BuildFingerprint& build) {
    tracked_builds_.push_back({name, &build, hash_file_metadata(build.files)});
    if (hash_files(build.files) != build.hash) throw_rebuilt_error(name);
  }

  std::vector<TrackedBuild> tracked_builds_;
};

// Returns whether `predicate(cell, repetition, result)` holds for a successful run of `workload`. Calibration runs have
// no metrics to rank by, and are skipped.
template <class Predicate>
bool has_successful_run(const Plan& plan, const ResultsDirectory& directory, const std::string& workload,
                        Predicate predicate) {
  for (const Cell& cell : plan.cells) {
    if (cell.workload != workload || cell.measures_capacity) continue;
    for (std::size_t repetition = 1; repetition <= cell.runs; ++repetition) {
      const auto result = directory.load_result(cell, repetition);
      if (result && result->is_success() && predicate(cell, repetition, *result)) return true;
    }
  }
  return false;
}

// Returns the error message if the run lacks a metric to rank by, or else "".
std::string check_ranking_metrics(const Plan& plan, const ResultsDirectory& directory, const Cell& cell,
                                  std::size_t repetition, const RunResult& result) {
  const std::string reason =
      explain_missing_metric(plan.experiment, measure_run(plan, directory, cell, repetition, result));
  return reason.empty() ? ""
                        : std::format("{}, {}: {} The run's files are in {}", cell.workload, cell.setting, reason,
                                      directory.get_run_directory(cell, repetition).string());
}

// Throws if this is the first successful run of its workload, and it lacks a metric to rank by.
void check_first_run(const Plan& plan, const ResultsDirectory& directory, const Cell& cell, std::size_t repetition,
                     const RunResult& result) {
  if (!result.is_success() || cell.measures_capacity) return;
  if (has_successful_run(plan, directory, cell.workload, [](const auto&...) { return true; })) return;
  if (const std::string error = check_ranking_metrics(plan, directory, cell, repetition, result); !error.empty())
    throw_error("{}", error);
}

}  // namespace

std::vector<RunId> list_measured_runs(const Plan& plan) {
  std::vector<RunId> runs;
  for (std::size_t cell = 0; cell < plan.cells.size(); ++cell) {
    if (plan.cells[cell].is_trial) continue;
    for (std::size_t repetition = 1; repetition <= plan.cells[cell].runs; ++repetition)
      runs.push_back({cell, repetition});
  }
  return runs;
}

void check_finished_runs(const Plan& plan, const ResultsDirectory& directory) {
  for (const Workload& workload : plan.workloads) {
    std::string error;
    has_successful_run(plan, directory, workload.name,
                       [&](const Cell& cell, std::size_t repetition, const RunResult& result) {
                         error = check_ranking_metrics(plan, directory, cell, repetition, result);
                         return error.empty();
                       });
    if (!error.empty()) throw_error("{}", error);
  }
}

void print_progress(const Cell& cell, std::size_t repetition, const RunResult& result, std::size_t finished_count,
                    std::size_t total_count) {
  // The number of trials is not known in advance.
  const std::string progress = cell.is_trial ? "trial" : std::format("{}/{}", finished_count, total_count);
  std::print(
      stderr, "[{}] {}, {}, run {}: {}\n", progress, cell.workload, cell.setting, repetition,
      result.is_success() ? std::format("{:.1f} s", result.elapsed_ms / 1e3) : result.status + ", " + result.cause);
}

void execute_locally(const Plan& plan, const ResultsDirectory& directory, const std::vector<RunId>& runs) {
  const RebuildDetector detector(plan);
  std::atomic<std::size_t> next_index = 0;
  std::atomic<std::size_t> finished_count = 0;
  const auto run_worker = [&] {
    try {
      for (std::size_t index = 0; (index = next_index++) < runs.size();) {
        const Cell& cell = plan.cells.at(runs[index].cell);
        const std::size_t repetition = runs[index].repetition;
        if (directory.is_finished(cell, repetition)) continue;  // Slurm may requeue a task
        const RunResult result = execute_run(plan, cell, repetition, directory.get_run_directory(cell, repetition));
        detector.check_unchanged();
        // An unsaved run leaves the directory usable for the corrected command.
        check_first_run(plan, directory, cell, repetition, result);
        directory.save_result(cell, repetition, result);
        print_progress(cell, repetition, result, ++finished_count, runs.size());
      }
    } catch (...) {
      next_index = runs.size();
      throw;
    }
  };
  std::vector<std::future<void>> workers(plan.experiment.jobs);
  for (auto& worker : workers) worker = std::async(std::launch::async, run_worker);
  for (auto& worker : workers) worker.get();
}

void execute_runs(const Plan& plan, const ResultsDirectory& directory, const std::vector<RunId>& runs) {
  const bool uses_slurm = plan.experiment.executor == "slurm";
  if (uses_slurm) cancel_stale_jobs(directory);
  std::vector<RunId> pending = interleave_runs(plan, runs);
  std::erase_if(pending, [&](const RunId& run) { return directory.is_finished(plan.cells[run.cell], run.repetition); });
  if (pending.empty()) return;
  if (!plan.cells[pending[0].cell].is_trial) {
    std::print(stderr, "{} to do, of {}.\n", format_count(pending.size(), "run"), runs.size());
  }
  directory.save_plan(plan);
  uses_slurm ? execute_on_slurm(plan, directory, pending) : execute_locally(plan, directory, pending);
}

}  // namespace tessera::lab
