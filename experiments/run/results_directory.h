// A results directory: experiment.toml, plan.json, and runs/CELL/REPETITION/ with each run's files.
//
// A run is finished once it has a complete result.json, which is written last and atomically. An unfinished run's
// directory is cleared when the run restarts.
#pragma once

#include "experiments/plan/plan.h"

namespace tessera::lab {

struct RunResult {
  std::string status = "ok";  // or error, crash, timeout, out-of-memory, suspended
  std::string cause;
  std::string host;
  double started_epoch_ms = 0;
  double elapsed_ms = 0;  // from launch to exit, including warm-up and shutdown

  // The measurement window.
  double window_begin_ms = 0;  // after launch
  double wall_ms = 0;
  double cpu_ms = 0;
  double peak_rss_mb = 0;
  double other_load = 0;          // the fraction of the machine's CPU time that other processes used
  std::size_t output_offset = 0;  // where the window begins in output.txt

  bool is_success() const { return status == "ok"; }
};

class ResultsDirectory {
 public:
  explicit ResultsDirectory(const fs::path& path) : path_(fs::weakly_canonical(fs::absolute(path))) {}

  const fs::path& path() const { return path_; }
  fs::path get_classes_directory() const { return path_ / "classes"; }
  fs::path get_run_directory(const Cell& cell, std::size_t repetition) const;

  // Creates the directory and locks it against other lab processes. Throws if it contains unrelated files.
  void create_and_lock();
  // Throws if the finished runs belong to another experiment, or to another build of a VM or program.
  void check_same_experiment(const Plan& plan) const;
  // Throws if `plan` omits a setting that has finished runs. Keeps the stored run count if that is larger.
  void merge_stored_plan(Plan& plan) const;
  void remove_failed_results() const;

  bool has_plan() const { return fs::exists(path_ / "plan.json"); }
  Plan load_plan() const;
  // The stored plan without the cells that have no finished run; nothing if no run is finished.
  std::optional<Plan> load_plan_of_finished_cells() const;
  void save_plan(const Plan& plan) const;

  bool is_finished(const Cell& cell, std::size_t repetition) const;
  std::optional<RunResult> load_result(const Cell& cell, std::size_t repetition) const;
  void save_result(const Cell& cell, std::size_t repetition, const RunResult& result) const;

 private:
  bool has_finished_runs(const Cell& cell) const;

  fs::path path_;
  FileDescriptor lock_;
};

}  // namespace tessera::lab
