#include "experiments/plan/plan.h"

#include <tuple>

#include "experiments/support/error.h"

namespace tessera::lab {

std::string Cell::get_axis_value(const std::string& axis) const {
  const auto found =
      std::find_if(point.begin(), point.end(), [&](const NameValue& coordinate) { return coordinate.name == axis; });
  return found == point.end() ? "" : found->value;
}

StringList Plan::build_command(const Cell& cell, const StringList& extra_flags) const {
  StringList words = get_vm(cell).command;
  for (const StringList* part : {&cell.flags, &extra_flags, &get_workload(cell).arguments}) append_all(words, *part);
  return words;
}

std::string Plan::find_baseline() const {
  const std::string requested_name = to_lower(experiment.baseline);
  const StringList words = split(requested_name, ' ');
  StringList settings;
  std::string partial_match;
  for (const Cell& cell : cells) {
    if (cell.is_trial) continue;
    if (requested_name.empty() || to_lower(cell.setting) == requested_name) return cell.setting;
    StringList parts = split(to_lower(cell.setting), ' ');
    append_all(parts, {to_lower(cell.vm), cell.collector});
    for (const NameValue& axis : cell.point) parts.push_back(to_lower(axis.name + "=" + axis.value));
    const auto is_part = [&](const std::string& word) { return is_one_of(word, parts); };
    if (partial_match.empty() && std::all_of(words.begin(), words.end(), is_part)) partial_match = cell.setting;
    if (settings.size() < 20 && !is_one_of(cell.setting, settings)) settings.push_back(cell.setting);
  }
  if (partial_match.empty() && !settings.empty()) {
    throw_error("the baseline `{}` matches no setting. The settings are {}", experiment.baseline, join(settings, ", "));
  }
  return partial_match;
}

void Plan::add_note(const std::string& text) {
  if (!is_one_of(text, notes)) notes.push_back(text);
}

std::vector<RunId> interleave_runs(const Plan& plan, std::vector<RunId> runs) {
  const auto get_block_key = [&](const RunId& run) {
    return std::pair(run.repetition, &plan.get_workload(plan.cells[run.cell]));
  };
  std::sort(runs.begin(), runs.end(), [&](const RunId& a, const RunId& b) {
    return std::pair(get_block_key(a), a.cell) < std::pair(get_block_key(b), b.cell);
  });
  for (auto first = runs.begin(); first != runs.end();) {
    const auto last =
        std::find_if(first, runs.end(), [&](const RunId& run) { return get_block_key(run) != get_block_key(*first); });
    std::rotate(first, first + (first->repetition - 1) % (last - first), last);
    first = last;
  }
  return runs;
}

}  // namespace tessera::lab
