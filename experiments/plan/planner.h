// Expands an experiment into cells, and validates each cell's flags on its VM before the first run.
#pragma once

#include "experiments/plan/plan.h"
#include "experiments/plan/vm_probe.h"

namespace tessera::lab {

struct Setting {
  std::string vm;
  std::string collector;  // empty for the VM's default
  NameValue config;
  std::vector<NameValue> point;
};

struct ProbedCell {
  Cell cell;
  std::string startup_error;  // empty if the VM accepts the flags
  std::string signature;      // a hash of all final flag values
  StringList notes;
};

class Planner {
 public:
  // Adds the experiment's VMs and workloads to `plan`, but no cells.
  Planner(Plan& plan, const fs::path& classes);

  // Each VM with each of its collectors and each named config.
  const std::vector<Setting>& get_base_settings() const { return base_settings_; }
  const FlagListing& get_flag_listing(const std::string& vm) const { return listings_.at(vm); }
  // Adds the cells of a comparison or sweep. Throws if a VM rejects a cell's flags.
  void add_cells();
  ProbedCell probe_cell(const Workload& workload, const Setting& setting) const;
  // Why varying the axis would change nothing under `base`, or "" if the VM has the flag and does not ignore it.
  std::string find_no_effect_reason(const Workload& workload, const Setting& base, const Axis& axis) const;

 private:
  void choose_base_settings();
  void check_axes() const;
  void equalize_paging_flags();
  std::vector<std::vector<NameValue>> generate_points() const;
  StringList build_flags(const Workload& workload, const Setting& setting, StringList& notes) const;
  std::string format_label(const Setting& setting, const Cell& cell) const;
  StringList find_effective_axes(const Workload& workload, const Setting& base);
  void require_distinct_cells(std::size_t first_cell, const Setting& base) const;

  Plan& plan_;
  const Experiment& experiment_;
  std::map<std::string, FlagListing> listings_;
  std::vector<Setting> base_settings_;
  std::map<std::string, StringList> paging_flags_;  // by VM
};

}  // namespace tessera::lab
