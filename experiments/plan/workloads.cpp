#include "experiments/plan/workloads.h"

#include <glob.h>

#include <format>

#include "experiments/plan/toml_files.h"
#include "experiments/support/error.h"
#include "experiments/support/parallel.h"
#include "experiments/support/process.h"

namespace tessera::lab {
namespace {

const StringList kPathOptions = {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path"};
const StringList kOtherOptionsWithValue = {"--add-modules",   "--add-opens",    "--add-exports",          "--add-reads",
                                           "--limit-modules", "--patch-module", "--enable-native-access", "--source"};

fs::path get_bundled_suite_directory() { return get_data_directory() / "workloads"; }

fs::path get_suite_directory(const Experiment& experiment) {
  return experiment.suite.empty() ? get_bundled_suite_directory() : experiment.directory / experiment.suite;
}

std::vector<SuiteEntry> select_suite_entries(const Experiment& experiment) {
  const std::vector<SuiteEntry> suite = read_suite_file(get_suite_directory(experiment) / "suite.toml");
  StringList requested_names = experiment.workloads;
  if (requested_names.empty()) requested_names = {experiment.suite.empty() ? "heap" : "all"};
  StringList known_names;
  for (const SuiteEntry& entry : suite) known_names.push_back(entry.name);

  std::vector<SuiteEntry> selected;
  StringList selected_names;
  for (const auto& name : requested_names) {
    bool found = false;
    for (const SuiteEntry& entry : suite) {
      if (!is_one_of(to_lower(name), {to_lower(entry.name), to_lower(entry.group), "all"})) continue;
      found = true;
      if (!is_one_of(entry.name, selected_names)) selected.push_back(entry);
      selected_names.push_back(entry.name);
    }
    if (!found) {
      throw_error("unknown workload `{}`.{} The workloads are {}. Your own program goes after --", name,
                  suggest_name(name, known_names), join(known_names, ", "));
    }
  }
  return selected;
}

StringList find_jars(const Experiment& experiment, const SuiteEntry& entry) {
  std::vector<NameValue> libraries = entry.jars;
  if (experiment.open_loop.is_enabled()) libraries.push_back({"libhdrhistogram-java", "hdrhistogram.jar"});
  StringList jars;
  for (const auto& [package, pattern] : libraries) {
    glob_t matches = {};
    const bool found = glob((fs::path("/usr/share/java") / pattern).c_str(), 0, nullptr, &matches) == 0;
    if (found) jars.emplace_back(matches.gl_pathv[0]);
    globfree(&matches);
    if (!found) throw_error("the workload {} needs a library: sudo apt-get install {}", entry.name, package);
  }
  return jars;
}

StringList list_sources(const Experiment& experiment, const SuiteEntry& entry) {
  const fs::path bundled = get_bundled_suite_directory();
  StringList sources = {bundled / "Workload.java", bundled / "SlowRequestLog.java",
                        get_suite_directory(experiment) / (entry.name + ".java")};
  if (experiment.open_loop.is_enabled()) sources.push_back(bundled / "open_loop/OpenLoop.java");
  return sources;
}

// The name includes the sources' hash, so an edited workload is recompiled.
fs::path get_class_directory(const Experiment& experiment, const SuiteEntry& entry, const fs::path& classes_directory) {
  return classes_directory / (entry.name + "-" + hash_files(list_sources(experiment, entry)).substr(0, 8));
}

Workload make_bundled_workload(const Experiment& experiment, const SuiteEntry& entry,
                               const fs::path& classes_directory) {
  StringList class_path = {get_class_directory(experiment, entry, classes_directory)};
  if (contains(class_path[0], ":"))
    throw_error("a Java class path cannot contain the colon in {}", classes_directory.parent_path().string());
  append_all(class_path, find_jars(experiment, entry));
  StringList files = list_sources(experiment, entry);
  append_all(files, find_jars(experiment, entry));
  const OpenLoopOptions& open_loop = experiment.open_loop;
  const StringList arguments = {"-cp", join(class_path, ":"), open_loop.is_enabled() ? "OpenLoop" : "Workload",
                                entry.name, std::format("{}", experiment.scale)};
  // Each thread has its own instance of the workload's data.
  const auto heap_bytes = parse_size(entry.heap);
  const std::string heap =
      heap_bytes && open_loop.thread_count > 1 ? format_size(*heap_bytes * open_loop.thread_count) : entry.heap;
  return {entry.name, true, heap, {}, arguments, {files, hash_files(files)}, 0, open_loop.rate};
}

// Adds a file or a directory's files. `only_code` excludes other files, which may be the program's output.
void add_program_files(const fs::path& path, bool is_code_only, StringList& files) {
  if (fs::is_regular_file(path)) files.push_back(path.lexically_normal());
  if (!fs::is_directory(path)) return;
  for (fs::recursive_directory_iterator position(path, fs::directory_options::skip_permission_denied), end;
       position != end; ++position) {
    if (position->is_directory() && fs::exists(position->path() / "plan.json"))
      position.disable_recursion_pending();  // a results directory
    const bool is_code = position->path().extension() == ".class" || position->path().extension() == ".jar";
    if ((is_code || !is_code_only) && position->is_regular_file()) files.push_back(position->path().lexically_normal());
  }
}

void add_search_path(const std::string& path, const fs::path& directory, StringList& files) {
  for (const fs::path entry : split(path, ':')) {
    add_program_files(directory / (entry.filename() == "*" ? entry.parent_path() : entry), true, files);
  }
}

StringList read_argument_file(const fs::path& path) {
  StringList arguments;
  for_each_line(path, [&](std::string_view line, bool) { append_all(arguments, shell_split(std::string(line))); });
  return arguments;
}

// Splits java's arguments at the main class, jar or module, and collects the code files that they refer to.
void read_java_arguments(const Experiment& experiment, Workload& workload) {
  StringList arguments = experiment.program;
  StringList& files = workload.build.files;
  if (fs::path(arguments[0]).filename() == "java")
    throw_error("after --, pass java's arguments without `{}`", arguments[0]);
  bool has_class_path = false;
  std::size_t position = 0;
  while (position < arguments.size()) {
    const std::string argument = arguments[position];
    if (argument.starts_with('@')) {
      const StringList file_arguments = read_argument_file(experiment.directory / argument.substr(1));
      if (contains(" " + join(file_arguments, " "), " @"))
        throw_error("{} names another argument file, which java rejects", argument);
      arguments.insert(arguments.erase(arguments.begin() + position), file_arguments.begin(), file_arguments.end());
      continue;
    }
    if (!argument.starts_with('-') || is_one_of(argument, {"-jar", "-m", "--module"}) ||
        argument.starts_with("--module="))
      break;
    const std::string option = argument.substr(0, argument.find('='));
    const bool value_follows = is_one_of(argument, kPathOptions) || is_one_of(argument, kOtherOptionsWithValue);
    position += value_follows ? 2 : 1;
    if (is_one_of(option, kPathOptions) && position <= arguments.size()) {
      add_search_path(value_follows ? arguments[position - 1] : argument.substr(option.size() + 1),
                      experiment.directory, files);
      has_class_path = true;
    }
  }
  if (position >= arguments.size()) throw_error("`{}` names no main class, jar or module", shell_join(arguments));
  workload.vm_options.assign(arguments.begin(), arguments.begin() + position);
  workload.arguments.assign(arguments.begin() + position, arguments.end());

  const std::string& main =
      arguments[arguments[position].starts_with('-') ? std::min(position + 1, arguments.size() - 1) : position];
  workload.name = fs::path(main).filename();
  if (arguments[position] == "-jar" || main.ends_with(".java")) {
    if (!fs::is_regular_file(experiment.directory / main)) throw_error("file {} does not exist", main);
    add_program_files(experiment.directory / main, true, files);
  } else if (!has_class_path) {
    const char* class_path = std::getenv("CLASSPATH");
    add_search_path(class_path != nullptr ? class_path : ".", experiment.directory, files);
  }
}

Workload make_user_workload(const Experiment& experiment) {
  Workload workload;
  StringList& files = workload.build.files;
  if (experiment.program.empty()) {
    workload.name = "service";
    for (const auto& argument : split(experiment.service.start, ' ')) {
      const fs::path path = experiment.directory / argument;
      // Other arguments may name the script's log file.
      if (is_one_of(path.extension().string(), {".jar", ".sh"}) ||
          !find_program("./" + argument, experiment.directory).empty()) {
        add_program_files(path, true, files);
      }
    }
  } else {
    read_java_arguments(experiment, workload);
  }
  for (const auto& path : experiment.watched_paths) {
    if (!fs::exists(experiment.directory / path)) throw_error("watch: {} does not exist", path);
    add_program_files(experiment.directory / path, false, files);
  }
  std::sort(files.begin(), files.end());
  workload.build.hash = hash_files(files);
  return workload;
}

}  // namespace

std::vector<Workload> find_workloads(const Experiment& experiment, const fs::path& classes_directory) {
  if (experiment.has_own_program()) return {make_user_workload(experiment)};
  std::vector<Workload> workloads;
  for (const SuiteEntry& entry : select_suite_entries(experiment)) {
    workloads.push_back(make_bundled_workload(experiment, entry, classes_directory));
  }
  return workloads;
}

void compile_workloads(const Experiment& experiment, const fs::path& classes_directory) {
  if (experiment.has_own_program()) return;
  const std::vector<SuiteEntry> entries = select_suite_entries(experiment);
  run_in_parallel(entries.size(), [&](std::size_t index) {
    const SuiteEntry& entry = entries[index];
    const fs::path directory = get_class_directory(experiment, entry, classes_directory);
    if (fs::exists(directory)) return;
    if (find_program("javac", ".").empty())
      throw_error("workloads need javac: sudo apt-get install openjdk-17-jdk-headless");
    const fs::path staging_directory = directory.string() + ".part";
    fs::create_directories(staging_directory);
    StringList command = {
        "javac", "-J-XX:TieredStopAtLevel=1", "--release", std::to_string(entry.release), "-d", staging_directory};
    append_all(command, {"-cp", staging_directory.string() + ":" + join(find_jars(experiment, entry), ":")});
    append_all(command, list_sources(experiment, entry));
    const CommandOutput javac = capture_output({.command = command, .directory = staging_directory});
    if (!javac.exit_status.is_success()) throw_error("cannot compile the workload {}:\n{}", entry.name, javac.output);
    fs::rename(staging_directory, directory);
  });
}

std::string describe_bundled_workloads() {
  std::string text;
  std::string group;
  for (const SuiteEntry& entry : read_suite_file(get_bundled_suite_directory() / "suite.toml")) {
    if (entry.group != group) text += std::format("\n  {:<9}", group = entry.group);
    text += " " + entry.name;
  }
  return "Workloads, by name or by group (default: heap):" + text + "\n";
}

}  // namespace tessera::lab
