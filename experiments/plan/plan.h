// A fully expanded experiment: the programs, VMs and flags of every run.
#pragma once

#include "experiments/plan/experiment.h"

namespace tessera::lab {

using FlagValues = std::map<std::string, std::string>;

// The files of a VM or program, and their content hash at planning time.
struct BuildFingerprint {
  StringList files;
  std::string hash;
};

struct Vm {
  std::string name;
  StringList command;
  std::string version;
  std::string environment;  // the environment variables that add VM options
  StringList log_flags;     // "{}" is replaced by the run directory
  bool has_event_log = false;
  BuildFingerprint build;
};

struct Workload {
  std::string name;
  bool bundled = false;
  std::string heap;
  StringList vm_options;  // precede the lab's flags, which override them
  StringList arguments;   // the main class and its arguments
  BuildFingerprint build;
  double minimum_heap = 0;  // in bytes; 0 unless a sweep searched for it
  double request_rate = 0;  // per second; 0 unless it runs open-loop
};

// One workload under one setting, to be run several times.
struct Cell {
  std::string id;  // the directory name, derived from the workload, VM and flags
  std::string workload;
  std::string setting;  // the label; equal across workloads
  std::string vm;
  std::string collector;
  std::string config;
  std::vector<NameValue> point;  // the swept or tuned values
  StringList flags;
  FlagValues effective;            // the final flag values that the VM reports
  bool is_reference = false;       // its VM lacks or ignores a swept flag
  bool is_trial = false;           // belongs to a search and is excluded from comparisons
  bool measures_capacity = false;  // a trial that serves an open-loop workload's requests back to back
  std::size_t runs = 0;
  double timeout_ms = 0;

  // Empty if the cell has no value on that axis.
  std::string get_axis_value(const std::string& axis) const;
};

// How much one recommended change contributes to the objective.
struct FlagEffect {
  std::string change;         // NAME=VALUE, or a VM and collector
  std::vector<double> ratio;  // the objective with the change over that without: the value and its interval, if known
  std::string description;
};

// The outcome of a tuning search.
struct TuningResult {
  std::string verdict;
  StringList flags;                 // the recommended flags; empty if validation failed
  std::string vm;                   // the VM that `flags` are for
  std::vector<FlagEffect> effects;  // the largest gain first
};

struct Plan {
  Experiment experiment;
  std::string command;
  std::string machine;
  std::vector<Vm> vms;
  std::vector<Workload> workloads;
  std::vector<Cell> cells;
  StringList notes;
  TuningResult tuning;

  const Vm& get_vm(const Cell& cell) const { return find_by_name(vms, cell.vm); }
  const Workload& get_workload(const Cell& cell) const { return find_by_name(workloads, cell.workload); }
  // The command line, with `extra_flags` after the cell's flags.
  StringList build_command(const Cell& cell, const StringList& extra_flags = {}) const;
  // The denominator setting of ratios. Throws if --baseline matches no setting.
  std::string find_baseline() const;
  void add_note(const std::string& text);

 private:
  template <class Item>
  static const Item& find_by_name(const std::vector<Item>& items, const std::string& name) {
    return items.at(std::find_if(items.begin(), items.end(), [&](auto& item) { return item.name == name; }) -
                    items.begin());
  }
};

struct RunId {
  std::size_t cell = 0;        // an index into Plan::cells
  std::size_t repetition = 0;  // 1-based
};

// Orders runs by repetition, then workload, and rotates the settings between repetitions, so that drift in machine
// speed affects all settings equally.
std::vector<RunId> interleave_runs(const Plan& plan, std::vector<RunId> runs);

}  // namespace tessera::lab
