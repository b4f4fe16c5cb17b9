#include "experiments/plan/vm_probe.h"

#include <re2/re2.h>

#include <algorithm>
#include <format>
#include <set>

#include "experiments/support/error.h"
#include "experiments/support/process.h"

namespace tessera::lab {
namespace {

constexpr std::string_view kNoEffect = " has no effect";
const std::string kUnlockExperimental = "-XX:+UnlockExperimentalVMOptions";
const std::string kUnlockDiagnostic = "-XX:+UnlockDiagnosticVMOptions";

CommandOutput run_version_command(const Vm& vm, const StringList& options, const fs::path& directory,
                                  const StringList& environment = {}) {
  StringList command = vm.command;
  append_all(command, options);
  command.emplace_back("-version");
  return capture_output({.command = command, .directory = directory, .environment = environment});
}

std::string extract_vm_error(const CommandOutput& result) {
  StringList lines = split(result.output, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return contains(line, "Picked up") || line.starts_with("Error: Could not create") || contains(line, " {") ||
           line.starts_with("Error: A fatal") || line.starts_with("Error occurred during") || line[0] == '[';
  });
  lines.resize(std::min<std::size_t>(lines.size(), 3));
  return lines.empty() ? result.exit_status.describe() : join(lines, " ");
}

// Selects the most detailed GC log that the VM accepts. JDK 8 supports only the last form, which later JDKs reject.
StringList choose_log_flags(const Vm& vm, const fs::path& directory) {
  const std::string tags = "-Xlog:gc,gc+init,gc+heap,gc+phases,gc+promotion,gc+cpu,safepoint";
  const std::string format = ":time,uptime,level,tags";
  if (run_version_command(vm, {tags + ":stdout" + format}, directory).exit_status.is_success()) {
    return {tags + ":file={}/gc.log" + format + ":filecount=0"};
  }
  if (run_version_command(vm, {"-Xlog:gc"}, directory).exit_status.is_success()) return {"-Xlog:gc:file={}/gc.log"};
  return {"-Xloggc:{}/gc.log", "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps", "-XX:+PrintGCApplicationStoppedTime"};
}

// The launcher rarely changes, so the libraries that the dynamic loader reports are included.
StringList list_vm_files(const Vm& vm, const fs::path& directory) {
  std::set<std::string> files;
  for (const auto& word : vm.command) {
    if (std::error_code ignored_error; fs::is_regular_file(directory / word, ignored_error))
      files.insert(fs::canonical(directory / word));
  }
  constexpr std::string_view kLibraryInitPrefix = "calling init: ";
  for (const auto& line : split(run_version_command(vm, {}, directory, {"LD_DEBUG=libs"}).output, '\n')) {
    const std::size_t position = line.find(kLibraryInitPrefix);
    if (position == std::string::npos) continue;
    const fs::path library = directory / line.substr(position + kLibraryInitPrefix.size());
    // System libraries may differ between a cluster's nodes.
    const bool is_system_library =
        contains(library.string(), "-linux-gnu/") || library.parent_path().filename() == "lib64";
    if (!is_system_library && fs::is_regular_file(library)) files.insert(fs::canonical(library));
  }
  return {files.begin(), files.end()};
}

}  // namespace

std::string normalize_collector_name(std::string_view alias) {
  std::string name = to_lower(alias);
  if (name.starts_with("use")) name.erase(0, 3);
  if (name.ends_with("gc")) name.resize(name.size() - 2);
  return name == "concmarksweep" ? "cms" : name == "z" ? "zgc" : name;
}

std::map<std::string, std::string> FlagListing::get_collector_flags() const {
  std::map<std::string, std::string> collector_flags;
  for (const auto& [name, flag] : flags) {
    const bool is_option_of_another = name.ends_with("SystemGC") || name == "UseParallelOldGC";
    if (flag.is_boolean && name.starts_with("Use") && name.ends_with("GC") && !is_option_of_another) {
      collector_flags[normalize_collector_name(name)] = name;
    }
  }
  return collector_flags;
}

// CMS also enables UseParNewGC, and sorts before it.
std::string FlagListing::get_selected_collector() const {
  for (const auto& [name, flag] : get_collector_flags()) {
    if (flags.at(flag).value == "true") return name;
  }
  return "default";
}

bool FlagListing::ignores_flag(const std::string& name) const {
  // The flag must be the subject or object of the verb: a warning may also name other flags, as a cause or a remedy.
  const std::string option = std::format(R"((?:-XX:[+-]?|-)?{}(?:=\S*)?)", RE2::QuoteMeta(name));
  const RE2 pattern(std::format(R"((?:^|[\s'"]){0}['"]?(?: flag| option)? (?:has no effect|(?:is|was|will be) ignored))"
                                R"(|[Ii]gnoring (?:(?:\w+ )?(?:option|flag) )?['"]?{0}(?:\W|$))",
                                option));
  return std::ranges::any_of(warnings, [&](const std::string& warning) { return RE2::PartialMatch(warning, pattern); });
}

Vm identify_vm(const NameValue& specified, const fs::path& directory) {
  Vm vm;
  vm.name = specified.name;
  vm.command =
      fs::is_regular_file(directory / specified.value) ? StringList{specified.value} : shell_split(specified.value);
  const fs::path bundled_vm = get_executable_path().parent_path() / "tessera";
  const fs::path program = find_program(
      vm.command[0] == "tessera" && fs::exists(bundled_vm) ? bundled_vm.string() : vm.command[0], directory);
  if (program.empty())
    throw_error("cannot find the VM `{}`. Name one with --vm NAME=COMMAND, such as --vm hotspot=java", vm.command[0]);
  vm.command[0] = program;

  const CommandOutput result = run_version_command(vm, {}, directory);
  if (!result.exit_status.is_success()) throw_error("the VM {} does not start: {}", vm.name, extract_vm_error(result));
  for (const auto& line : split(result.output, '\n')) {
    if (!contains(line, "Picked up") && (contains(line, " VM") || vm.version.empty())) vm.version = line;
  }
  for (const char* name : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') vm.environment += std::format("{}={} ", name, shell_quote(value));
  }

  const FlagListing listing = list_flags(vm, {}, directory);
  if (!listing.startup_error.empty())
    throw_error("the VM {} does not list its flags with -XX:+PrintFlagsFinal: {}", vm.name, listing.startup_error);
  vm.log_flags = choose_log_flags(vm, directory);
  if (listing.flags.contains("ErrorFile")) vm.log_flags.emplace_back("-XX:ErrorFile={}/crash.log");
  vm.has_event_log = listing.flags.contains("EventLog");
  vm.build.files = list_vm_files(vm, directory);
  vm.build.hash = hash_files(vm.build.files);
  return vm;
}

FlagListing list_flags(const Vm& vm, const StringList& options, const fs::path& directory) {
  // Omit class paths, agents and logging options: a probe must not rotate the program's own logs.
  StringList probe_options = {kUnlockExperimental, kUnlockDiagnostic};
  std::copy_if(options.begin(), options.end(), std::back_inserter(probe_options), [](const std::string& option) {
    return option.starts_with("-X") && !option.starts_with("-Xlog") && !option.starts_with("-Xrun") &&
           !contains(option, "FlightRecording") && !contains(option, "EventLog=") &&
           !contains(option, "AlwaysPreTouch");
  });
  probe_options.emplace_back("-XX:+PrintFlagsFinal");
  const CommandOutput result = run_version_command(vm, probe_options, directory);

  FlagListing listing;
  for (const auto& line : split(result.output, '\n')) {
    constexpr std::string_view kWarning = "VM warning: ";
    if (const std::size_t position = line.find(kWarning); position != std::string::npos) {
      listing.warnings.push_back(line.substr(position + kWarning.size()));
    } else if (contains(line, kNoEffect) && !contains(line, "{")) {
      listing.warnings.push_back(line);
    }
    const StringList words = split(line.substr(0, line.find('{')), ' ');
    if (words.size() < 3 || !words[2].ends_with('=') || !contains(line, "{")) continue;
    listing.flags[words[1]] = {join({words.begin() + 3, words.end()}, " "), words[0] == "bool",
                               contains(line, "experimental}") ? kUnlockExperimental
                               : contains(line, "diagnostic}") ? kUnlockDiagnostic
                                                               : ""};
  }
  if (!result.exit_status.is_success() || listing.flags.empty()) listing.startup_error = extract_vm_error(result);
  return listing;
}

}  // namespace tessera::lab
