#include "experiments/plan/planner.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <random>
#include <set>

#include "experiments/plan/workloads.h"
#include "experiments/support/error.h"
#include "experiments/support/parallel.h"

namespace tessera::lab {
namespace {

constexpr double kMegabyte = 1 << 20;
const std::string kPauseGoalFlag = "MaxGCPauseMillis";
const std::string kIhopFlag = "InitiatingHeapOccupancyPercent";
const std::string kAdaptiveIhopFlag = "G1UseAdaptiveIHOP";

// The flag that each -X option sets.
const FlagValues kShortOptions = {
    {"Xmx", "MaxHeapSize"}, {"Xms", "InitialHeapSize"}, {"Xmn", "NewSize"}, {"Xss", "ThreadStackSize"}};
// Stored with every cell, even if unspecified, because findings depend on them.
const StringList kAlwaysStoredFlags = {"MaxHeapSize",          kPauseGoalFlag,  "G1HeapRegionSize", "G1NewSizePercent",
                                       "ParallelGCThreads",    "ConcGCThreads", kIhopFlag,          kAdaptiveIhopFlag,
                                       "MaxTenuringThreshold", "SurvivorRatio", "G1ReservePercent"};

bool is_size_axis(const std::string& name) { return name == "heap" || kShortOptions.contains(name); }

bool is_flag_swept(const Setting& setting, const std::string& flag) {
  return std::any_of(setting.point.begin(), setting.point.end(),
                     [&](const NameValue& axis) { return axis.name == flag; });
}

// Returns the flag and value that `option` sets, or an empty name if it sets none.
NameValue parse_flag_option(const std::string& option) {
  if (option.starts_with("-XX:+") || option.starts_with("-XX:-")) {
    return {option.substr(5), option[4] == '+' ? "true" : "false"};
  }
  const std::size_t equals = option.find('=');
  if (option.starts_with("-XX:") && equals != std::string::npos) {
    return {option.substr(4, equals - 4), option.substr(equals + 1)};
  }
  const auto flag = option.starts_with("-X") ? kShortOptions.find(option.substr(1, 3)) : kShortOptions.end();
  return flag == kShortOptions.end() || flag->first == "Xss" ? NameValue{} : NameValue{flag->second, option.substr(4)};
}

FlagValues parse_requested_values(const StringList& options) {
  FlagValues requested;
  for (const auto& option : options) {
    if (const NameValue set = parse_flag_option(option); !set.name.empty()) requested[set.name] = set.value;
  }
  return requested;
}

bool is_same_value(const std::string& a, const std::string& b) {
  return a == b || (parse_size(a) && parse_size(a) == parse_size(b));
}

StringList build_heap_flags(const std::string& size) { return {"-Xms" + size, "-Xmx" + size}; }

// A heap multiple adds no flags while minimum_heap is unknown.
StringList build_axis_flags(const NameValue& axis, const Workload& workload, const FlagListing& listing) {
  if (axis.name == "heap" && axis.value.ends_with('x')) {
    const double bytes = std::stod(axis.value) * workload.minimum_heap;
    return bytes > 0 ? build_heap_flags(format_size(std::ceil(bytes / (2 * kMegabyte)) * 2 * kMegabyte)) : StringList{};
  }
  if (is_size_axis(axis.name)) {
    const auto bytes = parse_size(axis.value);
    const std::string size = bytes ? format_size(*bytes) : axis.value;
    return axis.name == "heap" ? build_heap_flags(size) : StringList{"-" + axis.name + size};
  }
  if (!listing.flags.at(axis.name).is_boolean) return {std::format("-XX:{}={}", axis.name, axis.value)};
  const bool is_enabled = is_one_of(to_lower(axis.value), {"true", "on", "yes", "1", "+"});
  if (!is_enabled && !is_one_of(to_lower(axis.value), {"false", "off", "no", "0", "-"})) {
    throw_error("{} is a boolean flag: expected true or false, got `{}`", axis.name, axis.value);
  }
  return {(is_enabled ? "-XX:+" : "-XX:-") + axis.name};
}

// A long name is abbreviated to its initials: InitiatingHeapOccupancyPercent becomes IHOP.
std::string abbreviate_flag_name(const std::string& flag) {
  constexpr std::size_t kMaxNameLength = 24;
  std::string name = flag;
  if (name.size() > kMaxNameLength) std::erase_if(name, [](char character) { return character >= 'a'; });
  return name;
}

template <class Map>
StringList get_keys(const Map& map) {
  StringList keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

}  // namespace

Planner::Planner(Plan& plan, const fs::path& classes) : plan_(plan), experiment_(plan.experiment) {
  if (!fs::is_directory(experiment_.directory))
    throw_error("directory {} does not exist", experiment_.directory.string());
  plan.workloads = find_workloads(experiment_, classes);
  std::vector<NameValue> vm_commands = experiment_.vms;
  if (vm_commands.empty()) vm_commands.push_back({"tessera", "tessera"});
  for (const NameValue& specified : vm_commands) {
    const Vm& vm = plan.vms.emplace_back(identify_vm(specified, experiment_.directory));
    listings_[vm.name] = list_flags(vm, {}, experiment_.directory);
    if (!vm.environment.empty())
      plan.add_note(std::format("The environment gives every run flags: {}", trim(vm.environment)));
  }
  check_axes();
  equalize_paging_flags();
  choose_base_settings();
}

// Differing defaults for huge pages or pre-touching would bias a comparison, so the VMs that enable one turn it off.
void Planner::equalize_paging_flags() {
  for (const std::string name : {"UseTransparentHugePages", "AlwaysPreTouch"}) {
    const auto enables_flag = [&](const Vm& vm) {
      const auto& flags = get_flag_listing(vm.name).flags;
      return flags.contains(name) && flags.at(name).value == "true";
    };
    const auto sets_flag = [&](const Vm& vm) { return contains(join(vm.command, " "), name); };
    if (std::ranges::all_of(plan_.vms, enables_flag) || std::ranges::any_of(plan_.vms, sets_flag)) continue;
    for (const Vm& vm : plan_.vms) {
      if (!enables_flag(vm)) continue;
      paging_flags_[vm.name].push_back("-XX:-" + name);
      plan_.add_note(std::format("{} defaults to -XX:-{} here, to match the other VMs.", vm.name, name));
    }
  }
}

void Planner::choose_base_settings() {
  std::vector<NameValue> configs = experiment_.configs;
  StringList requested_collectors = experiment_.collectors;
  // A comparison needs at least two settings.
  if (experiment_.kind == "compare" && plan_.vms.size() == 1 && requested_collectors.size() < 2) {
    if (configs.size() == 1 && configs[0].name != "default") configs.insert(configs.begin(), {"default", ""});
    if (configs.empty() && requested_collectors.empty()) requested_collectors = {"all"};
  }
  if (configs.empty()) configs.emplace_back();

  std::map<std::string, std::string> available_collectors;
  for (const Vm& vm : plan_.vms) {
    const FlagListing& listing = get_flag_listing(vm.name);
    const auto vm_collectors = listing.get_collector_flags();
    available_collectors.insert(vm_collectors.begin(), vm_collectors.end());
    StringList selected = requested_collectors.empty() ? StringList{""} : StringList{};
    for (const auto& alias : requested_collectors) {
      StringList names = {normalize_collector_name(alias)};
      if (alias == "all") {
        names = get_keys(vm_collectors);
        std::erase_if(names,
                      [&](auto& name) { return !listing.flags.at(vm_collectors.at(name)).unlock_option.empty(); });
        std::stable_partition(names.begin(), names.end(),
                              [&](auto& name) { return name == listing.get_selected_collector(); });
      } else if (!vm_collectors.contains(names[0])) {
        plan_.add_note(std::format("{} has no collector {}, so that combination is skipped.", vm.name, names[0]));
        continue;
      }
      std::copy_if(names.begin(), names.end(), std::back_inserter(selected),
                   [&](auto& name) { return !is_one_of(name, selected); });
    }
    for (const auto& collector : selected) {
      for (const NameValue& config : configs) base_settings_.push_back({vm.name, collector, config, {}});
    }
  }
  for (const auto& alias : requested_collectors) {
    if (alias == "all" || available_collectors.contains(normalize_collector_name(alias))) continue;
    throw_error("no VM here has a collector `{}`.{} They offer {}", alias,
                suggest_name(alias, get_keys(available_collectors)), join(get_keys(available_collectors), ", "));
  }
}

void Planner::check_axes() const {
  for (const Axis& axis : experiment_.axes) {
    StringList known_flags = get_keys(kShortOptions);
    for (const auto& [vm, listing] : listings_) append_all(known_flags, get_keys(listing.flags));
    if (is_size_axis(axis.name) || is_one_of(axis.name, known_flags)) continue;
    // A VM may accept a flag that it does not list. Its type is then unknown, so both forms are tried.
    for (const Vm& vm : plan_.vms) {
      for (const auto& option : {"-XX:+" + axis.name, std::format("-XX:{}={}", axis.name, axis.values.front())}) {
        if (list_flags(vm, {option}, experiment_.directory).ignores_flag(axis.name))
          throw_error("{} has no effect on {}, so varying it would measure nothing", axis.name, vm.name);
      }
    }
    throw_error("no VM here has a flag `{}`.{}", axis.name, suggest_name(axis.name, known_flags));
  }
}

// A larger sample contains every smaller one of the same seed, so it can extend a results directory.
std::vector<std::vector<NameValue>> Planner::generate_points() const {
  const auto& axes = experiment_.axes;
  double grid_size = 1;
  for (const Axis& axis : axes) grid_size *= axis.values.size();
  const double count = experiment_.samples > 0 ? std::min<double>(grid_size, experiment_.samples) : grid_size;
  if (const double runs = count * base_settings_.size() * plan_.workloads.size() * experiment_.runs;
      runs > kMaxRunCount) {
    throw_error("this plan has {:.0f} runs, and the limit is {}: reduce --runs or --vary, or use --samples", runs,
                kMaxRunCount);
  }
  std::set<std::vector<std::size_t>> selected;
  std::mt19937_64 random(experiment_.seed);
  while (selected.size() < count) {
    std::vector<std::size_t> indices;
    std::size_t number = selected.size();
    for (const Axis& axis : axes) {
      indices.push_back((count < grid_size ? random() : number) % axis.values.size());
      number /= axis.values.size();
    }
    selected.insert(indices);
  }
  std::vector<std::vector<NameValue>> points;
  for (const auto& indices : selected) {
    auto& point = points.emplace_back();
    for (std::size_t i = 0; i < axes.size(); ++i) point.push_back({axes[i].name, axes[i].values[indices[i]]});
  }
  return points;
}

// A later flag overrides an earlier one, so flags are ordered from general to specific.
StringList Planner::build_flags(const Workload& workload, const Setting& setting, StringList& notes) const {
  const FlagListing& listing = get_flag_listing(setting.vm);
  StringList flags = paging_flags_.contains(setting.vm) ? paging_flags_.at(setting.vm) : StringList{};
  append_all(flags, workload.vm_options);
  if (!experiment_.heap.empty()) append_all(flags, build_heap_flags(experiment_.heap));
  if (experiment_.goal_ms && listing.flags.contains(kPauseGoalFlag)) {
    flags.push_back(std::format("-XX:{}={}", kPauseGoalFlag, std::ceil(*experiment_.goal_ms)));
  }
  append_all(flags, experiment_.flags);
  if (!setting.collector.empty()) {
    const auto collectors = listing.get_collector_flags();
    std::erase_if(flags, [&](auto& flag) {
      return flag.ends_with("GC") && collectors.contains(normalize_collector_name(parse_flag_option(flag).name));
    });
    flags.push_back("-XX:+" + collectors.at(setting.collector));
  }
  append_all(flags, shell_split(setting.config.value));
  for (const NameValue& axis : setting.point) append_all(flags, build_axis_flags(axis, workload, listing));

  const FlagValues requested = parse_requested_values(flags);
  // Omit both of the workload's heap flags if the user sets -Xmx, which might be below the workload's -Xms.
  if (!workload.heap.empty() && !requested.contains("MaxHeapSize")) {
    const StringList heap = build_heap_flags(workload.heap);
    flags.insert(flags.begin(), heap.begin(), heap.end());
  }
  if (is_flag_swept(setting, kIhopFlag) && listing.flags.contains(kAdaptiveIhopFlag) &&
      !requested.contains(kAdaptiveIhopFlag)) {
    flags.push_back("-XX:-" + kAdaptiveIhopFlag);
    notes.push_back(std::format("{} runs with -XX:-{}, since {} would otherwise hold only until the threshold adapts.",
                                setting.vm, kAdaptiveIhopFlag, kIhopFlag));
  }
  for (const auto& [name, value] : requested) {
    const auto flag = listing.flags.find(name);
    if (flag == listing.flags.end() || flag->second.unlock_option.empty()) continue;
    std::erase(flags, flag->second.unlock_option);
    flags.insert(flags.begin(), flag->second.unlock_option);
  }
  return flags;
}

std::string Planner::format_label(const Setting& setting, const Cell& cell) const {
  StringList parts;
  if (plan_.vms.size() > 1) parts.push_back(setting.vm);
  if (std::any_of(base_settings_.begin(), base_settings_.end(),
                  [&](const Setting& base) { return base.collector != setting.collector; })) {
    parts.push_back(setting.collector);
  }
  if (!setting.config.name.empty()) parts.push_back(setting.config.name);
  for (const NameValue& axis : cell.point) parts.push_back(abbreviate_flag_name(axis.name) + "=" + axis.value);
  return parts.empty() ? cell.collector : join(parts, " ");
}

ProbedCell Planner::probe_cell(const Workload& workload, const Setting& setting) const {
  ProbedCell probed;
  Cell& cell = probed.cell;
  cell.workload = workload.name;
  cell.vm = setting.vm;
  cell.config = setting.config.name;
  cell.point = setting.point;
  cell.runs = experiment_.runs;
  cell.timeout_ms = experiment_.timeout_ms;
  cell.flags = build_flags(workload, setting, probed.notes);
  const FlagListing listing = list_flags(plan_.get_vm(cell), cell.flags, experiment_.directory);
  probed.startup_error = listing.startup_error;
  cell.collector = listing.get_selected_collector();
  cell.setting = format_label(setting, cell);
  cell.id = make_slug(workload.name + " " + cell.vm + " " + cell.collector) + "-" +
            hash_text(shell_join({workload.name, cell.vm, cell.config, shell_join(cell.flags)})).substr(0, 10);
  if (probed.startup_error.empty() && !setting.collector.empty() && cell.collector != setting.collector) {
    probed.startup_error = std::format("it selected the collector {}", cell.collector);
  }

  // --goal is also the report's threshold, so a collector's warning that it ignores the goal is suppressed.
  const bool sets_goal = experiment_.goal_ms && !is_flag_swept(setting, kPauseGoalFlag);
  for (const auto& warning : listing.warnings) {
    if (!sets_goal || !contains(warning, kPauseGoalFlag))
      probed.notes.push_back(std::format("{} warns: {}", cell.vm, warning));
  }

  const FlagValues requested = parse_requested_values(cell.flags);
  StringList all_values;
  for (const auto& [name, flag] : listing.flags) {
    all_values.push_back(flag.value);
    const auto requested_value = requested.find(name);
    if (requested_value != requested.end() || is_one_of(name, kAlwaysStoredFlags)) cell.effective[name] = flag.value;
    if (requested_value == requested.end() || is_same_value(requested_value->second, flag.value) ||
        name == "AlwaysPreTouch" || name == "EventLog")
      continue;
    probed.notes.push_back(
        std::format("{} adjusts {}={} to {}.", cell.vm, name, requested_value->second,
                    parse_number(flag.value) >= kMegabyte ? format_size(std::stod(flag.value)) : flag.value));
  }
  probed.signature = hash_text(join(all_values, "\n"));
  return probed;
}

std::string Planner::find_no_effect_reason(const Workload& workload, const Setting& base, const Axis& axis) const {
  if (!is_size_axis(axis.name) && !get_flag_listing(base.vm).flags.contains(axis.name))
    return std::format("{} has no flag {}", base.vm, axis.name);
  const Vm& vm = *std::ranges::find(plan_.vms, base.vm, &Vm::name);
  // A VM may print no warning for the default value.
  for (const std::string& value : {axis.values.front(), axis.values.back()}) {
    StringList unused_notes;
    const StringList flags =
        build_flags(workload, {base.vm, base.collector, base.config, {{axis.name, value}}}, unused_notes);
    if (const FlagListing listing = list_flags(vm, flags, experiment_.directory); listing.ignores_flag(axis.name))
      return std::format("{} ignores {} under {}", base.vm, axis.name, listing.get_selected_collector());
  }
  return "";
}

// The swept flags that have an effect under `base`.
StringList Planner::find_effective_axes(const Workload& workload, const Setting& base) {
  StringList effective_axes;
  for (const Axis& axis : experiment_.axes) {
    const std::string reason = find_no_effect_reason(workload, base, axis);
    reason.empty() ? effective_axes.push_back(axis.name)
                   : plan_.add_note(reason + ", and is shown as a reference line.");
  }
  return effective_axes;
}

void Planner::require_distinct_cells(std::size_t first_cell, const Setting& base) const {
  if (plan_.cells.size() > first_cell + 1) return;
  throw_error("on {}, all points of the sweep have the same final flag values, so it would measure nothing. {}",
              base.vm, join(plan_.notes, " "));
}

void Planner::add_cells() {
  const auto all_points = generate_points();
  for (const Axis& axis : experiment_.axes) {
    if (abbreviate_flag_name(axis.name) != axis.name)
      plan_.add_note(std::format("{} stands for {}.", abbreviate_flag_name(axis.name), axis.name));
  }
  StringList all_effective_axes;
  for (const Workload& workload : plan_.workloads) {
    for (const Setting& base : base_settings_) {
      std::vector<Setting> settings;
      std::set<std::string> distinct;
      const StringList effective_axes = find_effective_axes(workload, base);
      append_all(all_effective_axes, effective_axes);
      for (const auto& point : all_points) {
        Setting setting = base;
        std::string key;
        for (const NameValue& axis : point) {
          if (!is_one_of(axis.name, effective_axes)) continue;
          setting.point.push_back(axis);
          key += axis.value + "\n";
        }
        if (distinct.insert(key).second) settings.push_back(setting);
      }
      std::vector<ProbedCell> probed(settings.size());
      run_in_parallel(settings.size(), [&](std::size_t i) { probed[i] = probe_cell(workload, settings[i]); });

      const bool is_heap_known = !experiment_.has_heap_multiples() || workload.minimum_heap > 0;
      const std::size_t first_cell = plan_.cells.size();
      std::map<std::string, std::string> by_signature;
      for (ProbedCell& candidate : probed) {
        if (!candidate.startup_error.empty())
          throw_error("{} rejects `{}`: {}", base.vm, shell_join(candidate.cell.flags), candidate.startup_error);
        for (const auto& text : candidate.notes) plan_.add_note(text);
        candidate.cell.is_reference = candidate.cell.point.size() < experiment_.axes.size();
        if (const auto [duplicate, is_new] = by_signature.emplace(candidate.signature, candidate.cell.setting);
            is_new || !is_heap_known) {
          plan_.cells.push_back(std::move(candidate.cell));
        } else {
          plan_.add_note(std::format("{} has the same final flag values as {}, and is skipped.", candidate.cell.setting,
                                     duplicate->second));
        }
      }
      if (settings.size() > 1) require_distinct_cells(first_cell, base);
    }
  }
  for (const Axis& axis : experiment_.axes) {
    if (!is_one_of(axis.name, all_effective_axes))
      throw_error("{} has no effect on any VM and collector here, so varying it would measure nothing", axis.name);
  }
  plan_.find_baseline();
}

}  // namespace tessera::lab
