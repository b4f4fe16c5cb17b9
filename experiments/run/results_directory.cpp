#include "experiments/run/results_directory.h"

#include <fcntl.h>

#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "experiments/plan/toml_files.h"
#include "experiments/support/error.h"

namespace tessera::lab {

// A member that is absent from a stored file keeps its default, so adding one needs no new version.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NameValue, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BuildFingerprint, files, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Vm, name, command, version, environment, log_flags, has_event_log,
                                                build)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Workload, name, bundled, heap, vm_options, arguments, build,
                                                minimum_heap, request_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cell, id, workload, setting, vm, collector, config, point, flags,
                                                effective, is_reference, is_trial, measures_capacity, runs, timeout_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FlagEffect, change, ratio, description)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TuningResult, verdict, flags, vm, effects)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Plan, command, machine, vms, workloads, cells, notes, tuning)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunResult, status, cause, host, started_epoch_ms, elapsed_ms,
                                                window_begin_ms, wall_ms, cpu_ms, peak_rss_mb, other_load,
                                                output_offset)

namespace {

using Json = nlohmann::json;

constexpr int kFormatVersion = 1;

void save_json(const fs::path& path, Json json) {
  json["version"] = kFormatVersion;
  write_file(path, json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
}

template <class Parser>
auto load_json(const fs::path& path, Parser read) {
  try {
    const Json json = Json::parse(read_file(path));
    if (json.at("version").get<int>() > kFormatVersion)
      throw_error("{} has version {}, but this tessera-lab reads up to version {}", path.string(),
                  json.at("version").get<int>(), kFormatVersion);
    return read(json);
  } catch (const Json::exception& error) {
    throw_error("{} is corrupt: {}", path.string(), error.what());
  }
}

template <class Item, class Visitor>
void for_each_matching_pair(const std::vector<Item>& stored, const std::vector<Item>& current_items, Visitor visit) {
  for (const Item& old : stored) {
    for (const Item& current : current_items) {
      if (old.name == current.name) visit(old, current);
    }
  }
}

}  // namespace

fs::path ResultsDirectory::get_run_directory(const Cell& cell, std::size_t repetition) const {
  return path_ / "runs" / cell.id / std::to_string(repetition);
}

void ResultsDirectory::create_and_lock() {
  if (fs::exists(path_) && !fs::is_directory(path_)) throw_error("{} is not a directory", path_.string());
  if (fs::exists(path_) && !fs::is_empty(path_) && !has_plan() && !fs::exists(path_ / ".lock")) {
    throw_error("{} contains other files. Set --out to a new or empty directory", path_.string());
  }
  fs::create_directories(path_);
  lock_ = try_lock_file(path_ / ".lock", O_RDWR | O_CREAT);
  if (lock_.get() < 0) throw_error("another tessera-lab is running in {}", path_.string());
}

bool ResultsDirectory::has_finished_runs(const Cell& cell) const {
  for (std::size_t repetition = 1; repetition <= cell.runs; ++repetition) {
    if (is_finished(cell, repetition)) return true;
  }
  return false;
}

std::optional<Plan> ResultsDirectory::load_plan_of_finished_cells() const {
  if (!has_plan()) return std::nullopt;
  Plan plan = load_plan();
  std::erase_if(plan.cells, [&](const Cell& cell) { return !has_finished_runs(cell); });
  return plan.cells.empty() ? std::nullopt : std::optional(plan);
}

void ResultsDirectory::check_same_experiment(const Plan& plan) const {
  const auto stored = load_plan_of_finished_cells();
  if (!stored) return;
  const auto throw_mismatch = [&](const std::string& reason) {
    throw_error("{} contains {}. It was not modified; set --out to a new directory", path_.string(), reason);
  };
  auto stored_identity = get_experiment_identity(stored->experiment);
  auto current_items = get_experiment_identity(plan.experiment);
  for (const auto* identity : {&stored_identity, &current_items}) {
    for (const auto& [key, value] : std::map(*identity)) {
      if (stored_identity[key] != current_items[key])
        throw_mismatch(
            std::format("another experiment: its {} is `{}`, not `{}`", key, stored_identity[key], current_items[key]));
    }
  }
  for_each_matching_pair(stored->vms, plan.vms, [&](const Vm& old, const Vm& vm) {
    if (old.command != vm.command || old.environment != vm.environment) {
      throw_mismatch(
          std::format("another experiment: its VM {} is `{}{}`", old.name, old.environment, shell_join(old.command)));
    }
    if (old.build.hash != vm.build.hash || old.version != vm.version) {
      throw_mismatch(std::format("runs of the VM {}, which has been rebuilt since", old.name));
    }
  });
  for_each_matching_pair(stored->workloads, plan.workloads, [&](const Workload& old, const Workload& workload) {
    if (old.build.hash != workload.build.hash)
      throw_mismatch(std::format("runs of {}, which has been rebuilt since", old.name));
  });
  for (const Cell& cell : stored->cells) {
    const auto contains_name = [](const auto& items, const std::string& name) {
      return std::any_of(items.begin(), items.end(), [&](const auto& item) { return item.name == name; });
    };
    if (!contains_name(plan.vms, cell.vm) || !contains_name(plan.workloads, cell.workload)) {
      throw_mismatch(
          std::format("another experiment: it runs {} on {}, which this command omits", cell.workload, cell.vm));
    }
  }
}

void ResultsDirectory::merge_stored_plan(Plan& plan) const {
  const auto stored = load_plan_of_finished_cells();
  if (!stored) return;
  std::set<std::string> planned;
  for (const Cell& cell : plan.cells) planned.insert(cell.id);
  for (const Cell& cell : stored->cells) {
    if (cell.is_trial || planned.contains(cell.id)) continue;
    throw_error(
        "{} contains another experiment: it has runs of {} with {}, which this command omits. To extend it, specify "
        "those too; otherwise set --out to a new directory",
        path_.string(), cell.workload, cell.setting);
  }
  if (stored->experiment.runs <= plan.experiment.runs) return;
  plan.experiment.runs = stored->experiment.runs;
  plan.experiment.options["runs"] = {std::to_string(plan.experiment.runs)};
  for (Cell& cell : plan.cells) {
    if (!cell.is_trial) cell.runs = plan.experiment.runs;
  }
}

void ResultsDirectory::remove_failed_results() const {
  if (!has_plan()) return;
  for (const Cell& cell : load_plan().cells) {
    for (std::size_t repetition = 1; !cell.is_trial && repetition <= cell.runs; ++repetition) {
      const auto result = load_result(cell, repetition);
      if (result && !result->is_success()) fs::remove(get_run_directory(cell, repetition) / "result.json");
    }
  }
}

Plan ResultsDirectory::load_plan() const {
  if (!has_plan()) throw_error("{} is not a results directory: it has no plan.json", path_.string());
  return load_json(path_ / "plan.json", [](const Json& json) {
    Plan plan = json.get<Plan>();
    plan.experiment = parse_experiment(json.at("experiment").get<ExperimentOptions>());
    return plan;
  });
}

void ResultsDirectory::save_plan(const Plan& plan) const {
  Json json = plan;
  json["experiment"] = plan.experiment.options;
  save_json(path_ / "plan.json", std::move(json));
  write_file(path_ / "experiment.toml", format_experiment_file(plan.experiment.options));
}

bool ResultsDirectory::is_finished(const Cell& cell, std::size_t repetition) const {
  // A system crash or an interrupted copy can leave the file empty or truncated.
  const fs::path path = get_run_directory(cell, repetition) / "result.json";
  return fs::exists(path) && Json::accept(read_file(path));
}

std::optional<RunResult> ResultsDirectory::load_result(const Cell& cell, std::size_t repetition) const {
  if (!is_finished(cell, repetition)) return std::nullopt;
  return load_json(get_run_directory(cell, repetition) / "result.json",
                   [](const Json& json) { return json.get<RunResult>(); });
}

void ResultsDirectory::save_result(const Cell& cell, std::size_t repetition, const RunResult& result) const {
  save_json(get_run_directory(cell, repetition) / "result.json", result);
}

}  // namespace tessera::lab
