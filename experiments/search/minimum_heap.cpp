#include "experiments/search/minimum_heap.h"

#include <format>

#include "experiments/run/executor.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr long kMegabyte = 1 << 20;
constexpr long kStepMb = 2;  // the VMs' heap alignment
constexpr long kMaxHeapMb = 1 << 20;
// Near the minimum heap a program thrashes. A heap that slows it by this factor counts as too small.
constexpr double kMaxSlowdown = 10;
constexpr double kMinTimeoutMs = 10e3;

class HeapSearch {
 public:
  HeapSearch(Plan& plan, const Planner& planner, const ResultsDirectory& directory, const Workload& workload)
      : plan_(plan),
        planner_(planner),
        directory_(directory),
        workload_(workload),
        timeout_ms_(plan.experiment.timeout_ms) {}

  long find_minimum_mb() {
    const Cell default_cell = planner_.probe_cell(workload_, planner_.get_base_settings().front()).cell;
    const auto default_heap = default_cell.effective.find("MaxHeapSize");
    long sufficient_mb =
        default_heap == default_cell.effective.end() ? 1024 : std::stol(default_heap->second) / kMegabyte;
    long insufficient_mb = 0;
    for (; !try_heap_size(sufficient_mb); sufficient_mb *= 2) {
      if (sufficient_mb > kMaxHeapMb || last_result_.status != "out-of-memory") {
        throw_error("cannot find the minimum heap of {}: with {} MB, {}", workload_.name, sufficient_mb,
                    last_result_.cause);
      }
      insufficient_mb = sufficient_mb;
    }
    timeout_ms_ = std::min(timeout_ms_, std::max(last_result_.elapsed_ms * kMaxSlowdown, kMinTimeoutMs));
    while (sufficient_mb - insufficient_mb > std::max(kStepMb + 1, sufficient_mb / 20)) {
      const long midpoint_mb = (sufficient_mb + insufficient_mb) / 2 / kStepMb * kStepMb;
      (try_heap_size(midpoint_mb) ? sufficient_mb : insufficient_mb) = midpoint_mb;
    }
    return sufficient_mb;
  }

 private:
  bool try_heap_size(long megabytes) {
    Setting setting = planner_.get_base_settings().front();
    setting.point = {{"heap", std::format("{}m", megabytes)}};
    ProbedCell probed = planner_.probe_cell(workload_, setting);
    if (!probed.startup_error.empty()) {
      last_result_.status = "error";
      last_result_.cause = probed.startup_error;
      return false;
    }
    Cell& cell = plan_.cells.emplace_back(std::move(probed.cell));
    cell.id = "trial-" + cell.id;
    cell.is_trial = true;
    cell.runs = 1;
    cell.timeout_ms = timeout_ms_;
    execute_runs(plan_, directory_, {{plan_.cells.size() - 1, 1}});
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): execute_runs stores a result or throws
    last_result_ = *directory_.load_result(cell, 1);
    return last_result_.is_success();
  }

  Plan& plan_;
  const Planner& planner_;
  const ResultsDirectory& directory_;
  const Workload& workload_;
  double timeout_ms_;
  RunResult last_result_;
};

}  // namespace

void find_minimum_heaps(Plan& plan, const Planner& planner, const ResultsDirectory& directory) {
  for (Workload& workload : plan.workloads) {
    const long megabytes = HeapSearch(plan, planner, directory, workload).find_minimum_mb();
    workload.minimum_heap = static_cast<double>(megabytes * kMegabyte);
    plan.add_note(std::format("The minimum heap of {} is {} MB, found on {} with {}.", workload.name, megabytes,
                              plan.cells.back().vm, plan.cells.back().collector));
  }
}

}  // namespace tessera::lab
