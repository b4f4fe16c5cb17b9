#include "experiments/search/capacity.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <iterator>

#include "experiments/run/executor.h"
#include "experiments/run/measurements.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

void add_calibration_cells(Plan& plan, const Planner& planner, const Workload& workload) {
  for (const Setting& setting : planner.get_base_settings()) {
    ProbedCell probed = planner.probe_cell(workload, setting);
    if (!probed.startup_error.empty())
      throw_error("{} rejects `{}`: {}", setting.vm, shell_join(probed.cell.flags), probed.startup_error);
    Cell& cell = plan.cells.emplace_back(std::move(probed.cell));
    cell.id = "capacity-" + cell.id;
    cell.is_trial = true;
    cell.measures_capacity = true;
    cell.runs = 1;
  }
}

// Uses the cells from `first_cell` on.
void set_request_rate(Plan& plan, const ResultsDirectory& directory, std::size_t first_cell, Workload& workload) {
  double lowest_capacity = INFINITY;
  std::string slowest_setting;
  std::string failure_cause = "it printed no capacity";
  for (std::size_t index = first_cell; index < plan.cells.size(); ++index) {
    for (const Measurement& run : measure_cell(plan, directory, plan.cells[index])) {
      if (!run.result.is_success()) failure_cause = run.result.cause;
      const auto capacity = run.metrics.find("requests_per_s");
      if (capacity == run.metrics.end() || capacity->second >= lowest_capacity) continue;
      lowest_capacity = capacity->second;
      slowest_setting = plan.cells[index].setting;
    }
  }
  if (std::isinf(lowest_capacity)) throw_error("cannot measure the capacity of {}: {}", workload.name, failure_cause);
  const double share = plan.experiment.open_loop.capacity_share;
  workload.request_rate = share * lowest_capacity;
  plan.add_note(std::format("{} gets {} requests a second: {:g}% of its capacity under {}.", workload.name,
                            format_rounded(workload.request_rate), 100 * share, slowest_setting));
}

}  // namespace

void calibrate_request_rates(Plan& plan, const Planner& planner, const ResultsDirectory& directory) {
  if (plan.experiment.open_loop.capacity_share == 0) return;
  const std::optional<Plan> stored = directory.load_plan_of_finished_cells();
  for (Workload& workload : plan.workloads) {
    const std::size_t first_cell = plan.cells.size();
    const auto is_of_workload = [&](const Cell& cell) { return cell.workload == workload.name; };
    const auto used_stored_rate = [&](const Cell& cell) { return is_of_workload(cell) && !cell.measures_capacity; };
    if (stored && std::ranges::any_of(stored->cells, used_stored_rate)) {
      std::ranges::copy_if(stored->cells, std::back_inserter(plan.cells),
                           [&](const Cell& cell) { return is_of_workload(cell) && cell.measures_capacity; });
      set_request_rate(plan, directory, first_cell, workload);
    }
  }
  // Running saves the plan, so the stored calibrations are restored first.
  for (Workload& workload : plan.workloads) {
    if (workload.request_rate > 0) continue;
    const std::size_t first_cell = plan.cells.size();
    add_calibration_cells(plan, planner, workload);
    std::vector<RunId> runs;
    for (std::size_t index = first_cell; index < plan.cells.size(); ++index) runs.push_back({index, 1});
    execute_runs(plan, directory, runs);
    set_request_rate(plan, directory, first_cell, workload);
  }
}

}  // namespace tessera::lab
