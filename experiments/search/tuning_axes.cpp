#include "experiments/search/tuning_axes.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

std::vector<Axis> list_default_axes(const Cell& start) {
  if (start.collector == "epsilon") return {};
  const Axis concurrent_threads = {"ConcGCThreads", {"1", "2", "4"}};
  if (start.collector == "zgc") return {{"ZAllocationSpikeTolerance", {"1", "2", "3", "5"}}, concurrent_threads};
  if (start.collector == "shenandoah")
    return {{"ShenandoahGCHeuristics", {"adaptive", "static", "compact"}}, concurrent_threads};

  std::vector<Axis> axes = {{"MaxTenuringThreshold", {"0", "1", "2", "4", "8", "15"}}};
  if (start.collector == "g1") {
    axes.insert(axes.end(), {{"MaxGCPauseMillis", {"1", "2", "5", "10", "20", "50", "100", "200", "500"}},
                             {"G1NewSizePercent", {"1", "2", "5", "10", "20"}},
                             {"G1MaxNewSizePercent", {"5", "10", "20", "40", "60"}},
                             {"G1HeapRegionSize", {"1m", "2m", "4m", "8m", "16m"}},
                             {"InitiatingHeapOccupancyPercent", {"15", "25", "35", "45", "60", "75"}}});
  } else {
    axes.push_back({"SurvivorRatio", {"1", "2", "4", "8", "16"}});
  }
  // Under G1 a fixed young size overrides the pause goal, so it is tuned only if the baseline flags set one.
  if (start.effective.contains("MaxHeapSize") && (start.collector != "g1" || start.effective.contains("NewSize"))) {
    const long heap_mb = std::stol(start.effective.at("MaxHeapSize")) >> 20;
    Axis& young = axes.emplace_back(Axis{"Xmn", {}});
    for (const long percent : {1, 2, 4, 8, 16, 33, 50, 66})
      young.values.push_back(std::format("{}m", std::max(heap_mb * percent / 100, 2L)));
  }
  return axes;
}

}  // namespace

std::vector<TuningSpace> get_tuning_spaces(const Plan& plan, const Planner& planner) {
  const Workload& workload = plan.workloads.front();
  const std::vector<Axis>& user_axes = plan.experiment.axes;
  std::vector<TuningSpace> spaces;
  std::map<std::string, std::string> no_effect_reasons;  // by axis
  std::set<std::string> effective_axes;
  for (const Setting& base : planner.get_base_settings()) {
    const ProbedCell probed = planner.probe_cell(workload, base);
    if (!probed.startup_error.empty()) throw_error("{} rejects the starting flags: {}", base.vm, probed.startup_error);
    TuningSpace& space = spaces.emplace_back(TuningSpace{base, {}});
    for (const Axis& axis : user_axes.empty() ? list_default_axes(probed.cell) : user_axes) {
      no_effect_reasons[axis.name] = planner.find_no_effect_reason(workload, base, axis);
      if (!no_effect_reasons[axis.name].empty()) continue;
      space.axes.push_back(axis);
      effective_axes.insert(axis.name);
    }
  }
  for (const Axis& axis : user_axes) {
    if (!effective_axes.contains(axis.name))
      throw_error("{} has no effect, so varying it would measure nothing: {}", axis.name, no_effect_reasons[axis.name]);
  }
  if (spaces.size() == 1 && effective_axes.empty())
    throw_error("the VM has none of the default tuning flags: specify flags with --vary");
  return spaces;
}

}  // namespace tessera::lab
