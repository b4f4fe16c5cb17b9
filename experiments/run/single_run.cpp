#include "experiments/run/single_run.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <format>

#include "experiments/run/machine.h"
#include "experiments/support/error.h"
#include "experiments/support/output_patterns.h"
#include "experiments/support/process.h"

namespace tessera::lab {
namespace {

constexpr double kPollIntervalMs = 5;
constexpr double kReadyRetryMs = 100;
constexpr double kShutdownGraceMs = 10e3;
constexpr int kMaxAttemptsIfSuspended = 3;
constexpr std::uintmax_t kMinFreeBytes = 256 << 10;

// Thrown to abort a run with the status to record.
struct Failure {
  std::string status;
  std::string cause;
};

// A VM does not report that a full disk truncated its log.
void require_disk_space(const fs::path& directory) {
  if (fs::space(directory).available < kMinFreeBytes) {
    throw_error("the file system of {} is full. Free some space and rerun the command to resume", directory.string());
  }
}

std::string extract_failure_line(const fs::path& output) {
  const std::string exception =
      R"(^(?:Exception in thread ".*?" |Error: |# +)([A-Za-z].{0,200}(?:Exception|Error|SIG|class).{0,200}))";
  const std::string any_line = R"(^\s*(\S.{0,200}))";
  auto lines = find_last_matches(output, {exception, any_line});
  const std::string line = lines[lines.contains(exception) ? exception : any_line];
  return line.empty() ? "" : ": " + line;
}

class RunController {
 public:
  RunController(const Plan& plan, const Cell& cell, std::size_t repetition, const fs::path& directory)
      : plan_(plan),
        experiment_(plan.experiment),
        cell_(cell),
        directory_(directory),
        directory_descriptor_(open_file(directory, O_RDONLY | O_DIRECTORY)),
        writes_event_log_(plan.get_vm(cell).has_event_log && repetition == 1 && !cell.is_trial) {}

  RunResult measure_run() {
    result_.host = get_host_name();
    const LaunchOptions launch =
        experiment_.service.start.empty()
            ? LaunchOptions{plan_.build_command(cell_, build_measurement_flags()), experiment_.directory}
            : prepare_start_script();
    const FileDescriptor output = create_output_file("output.txt");
    const std::string histogram_log_metadata = hash_file_metadata({get_histogram_log_path()});
    system_cpu_before_ms_ = get_system_cpu_time_ms();
    result_.started_epoch_ms = get_epoch_time_ms();
    launched_ms_ = get_steady_time_ms();
    Process program(launch, output);
    try {
      experiment_.service.is_enabled() ? measure_service(program) : measure_program(program);
    } catch (const Failure& failure) {
      result_.status = failure.status;
      result_.cause = failure.cause;
      const ExitStatus exit_status = program.terminate(0);
      end_measurement(exit_status.end_steady_ms, exit_status.cpu_ms);
    }
    const ExitStatus final_status = program.terminate(kShutdownGraceMs);
    result_.peak_rss_mb = final_status.peak_rss_mb;
    result_.elapsed_ms = get_steady_time_ms() - launched_ms_;
    check_output();
    // An unchanged file is an earlier run's.
    if (fs::is_regular_file(get_histogram_log_path()) &&
        hash_file_metadata({get_histogram_log_path()}) != histogram_log_metadata)
      fs::copy_file(get_histogram_log_path(), directory_ / "requests.hlog");
    if (result_.is_success() && final_status.was_suspended) {
      result_.status = "suspended";
      result_.cause = "the program was stopped by a signal or the machine slept, so its times are invalid";
    }
    return result_;
  }

 private:
  fs::path get_histogram_log_path() const { return experiment_.directory / experiment_.histogram_log.path; }

  FileDescriptor create_output_file(const char* name) const {
    return open_file(directory_ / name, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
  }

  // -Xlog, PATH and _JAVA_OPTIONS interpret colons, spaces and percent signs, so such a path is aliased via /proc.
  std::string get_flag_safe_directory() const {
    const std::string path = directory_.string();
    const bool is_flag_safe = shell_quote(path) == path && path.find_first_of(":,%=") == std::string::npos;
    return is_flag_safe ? path : std::format("/proc/{}/fd/{}", getpid(), directory_descriptor_.get());
  }

  StringList build_measurement_flags() const {
    StringList flags = plan_.get_vm(cell_).log_flags;
    // Only this tag logs Shenandoah's pacing.
    if (cell_.collector == "shenandoah" && flags.front().starts_with("-Xlog:gc"))
      flags.front().insert(std::strlen("-Xlog:"), "gc+stats,");
    // CMS logs a concurrent mode failure only at this level.
    if (cell_.collector == "cms" && flags.front().starts_with("-Xlog:gc,"))
      flags.front().insert(std::strlen("-Xlog:gc"), "=debug");
    if (writes_event_log_) flags.emplace_back("-XX:EventLog={}/events.jsonl");
    for (auto& flag : flags) {
      if (const std::size_t position = flag.find("{}"); position != std::string::npos)
        flag.replace(position, 2, get_flag_safe_directory());
    }
    if (plan_.get_workload(cell_).bundled) append_all(flags, build_workload_properties());
    return flags;
  }

  StringList build_workload_properties() const {
    StringList properties;
    const auto add_property = [&](std::string_view name, const auto& value) {
      properties.push_back(std::format("-Dworkload.{}={}", name, value));
    };
    add_property("outputDirectory", get_flag_safe_directory());
    const OpenLoopOptions& open_loop = experiment_.open_loop;
    if (!open_loop.is_enabled()) {
      if (experiment_.warmup_ms > 0)
        add_property("measureFrom", std::llround(get_epoch_time_ms() + experiment_.warmup_ms));
      return properties;
    }
    add_property("threads", open_loop.thread_count);
    if (cell_.measures_capacity) return properties;
    // Times become request counts, so that all runs do the same work and have the same checksum.
    const double rate = plan_.get_workload(cell_).request_rate;
    add_property("rate", rate);
    if (open_loop.duration_ms > 0)
      add_property("requests", std::max(std::llround(rate * open_loop.duration_ms / 1e3), 1LL));
    if (!experiment_.has_default_open_loop_warmup())
      add_property("warmupRequests", std::llround(rate * experiment_.warmup_ms / 1e3));
    return properties;
  }

  // Puts a `java` wrapper for the cell's VM on the script's PATH. _JAVA_OPTIONS overrides the script's own flags.
  LaunchOptions prepare_start_script() const {
    StringList flags = cell_.flags;
    append_all(flags, build_measurement_flags());
    const bool selects_collector = std::any_of(
        flags.begin(), flags.end(), [](auto& flag) { return flag.starts_with("-XX:+Use") && flag.ends_with("GC"); });
    std::string script = "#!/bin/sh\n";
    script += std::format(": >{}\n", shell_quote((directory_ / "java-ran").string()));
    if (selects_collector)
      script += "for a do shift; case $a in -XX:+Use*GC) ;; *) set -- \"$@\" \"$a\" ;; esac; done\n";
    for (const char* name : {"PATH", "JAVA_HOME"}) {
      const char* value = std::getenv(name);
      script +=
          value != nullptr ? std::format("export {}={}\n", name, shell_quote(value)) : std::format("unset {}\n", name);
    }
    script += std::format("export _JAVA_OPTIONS=\"$_JAVA_OPTIONS \"{}\n", shell_quote(shell_join(flags)));
    script += std::format("exec {} \"$@\"\n", shell_join(plan_.get_vm(cell_).command));
    fs::create_directories(directory_ / "bin");
    write_file(directory_ / "bin/java", script);
    fs::permissions(directory_ / "bin/java", fs::perms::owner_exec, fs::perm_options::add);

    const char* path = std::getenv("PATH");
    LaunchOptions launch = make_shell_launch(experiment_.service.start);
    launch.environment = {"JAVA_HOME=" + get_flag_safe_directory(),
                          std::format("PATH={}/bin:{}", get_flag_safe_directory(), path != nullptr ? path : "")};
    launch.waits_for_descendants = true;
    return launch;
  }

  LaunchOptions make_shell_launch(const std::string& command) const {
    return {{"/bin/sh", "-c", command}, experiment_.directory};
  }

  // Limits `requested_ms` to the time until the run's timeout. Throws if that has expired.
  double clamp_to_timeout(double requested_ms) const {
    const double remaining_ms = launched_ms_ + cell_.timeout_ms - get_steady_time_ms();
    if (remaining_ms <= 0)
      throw Failure{"timeout",
                    std::format("stopped after {} s{}", format_rounded(cell_.timeout_ms / 1e3), timeout_detail_)};
    return std::min(requested_ms, remaining_ms);
  }

  // Returns whether the process exited within `duration_ms`.
  bool exits_within(Process& process, double duration_ms) const {
    const double deadline_ms = get_steady_time_ms() + duration_ms;
    while (get_steady_time_ms() < deadline_ms) {
      if (process.wait_for_exit(clamp_to_timeout(deadline_ms - get_steady_time_ms()))) return true;
    }
    return false;
  }

  Failure classify_failure(const ExitStatus& exit_status, std::string_view phase = "") const {
    // A scheduler or shutdown signals both the program and the lab. The sleep lets that throw Interrupted.
    if (exit_status.signal == SIGTERM || exit_status.signal == SIGKILL || exit_status.code == 128 + SIGTERM)
      sleep_ms(500);
    const bool crashed =
        exit_status.signal != 0 || exit_status.code == 128 + SIGABRT || fs::exists(directory_ / "crash.log");
    return {crashed ? "crash" : "error",
            std::format("{}{}{}", exit_status.describe(), phase, extract_failure_line(directory_ / "output.txt"))};
  }

  void begin_measurement(const Process& program) {
    result_.window_begin_ms = get_steady_time_ms() - launched_ms_;
    result_.output_offset = fs::file_size(directory_ / "output.txt");
    cpu_before_ms_ = program.get_cpu_time_ms();
    system_cpu_before_ms_ = get_system_cpu_time_ms();
    program.reset_peak_rss();
  }

  void end_measurement(double end_steady_ms, double cpu_ms, double load_cpu_ms = 0) {
    result_.wall_ms = std::max(end_steady_ms - launched_ms_ - result_.window_begin_ms, 0.0);
    result_.cpu_ms = std::max(cpu_ms - cpu_before_ms_, 0.0);
    constexpr double kTickErrorMs = 30;
    const double other_cpu_ms =
        get_system_cpu_time_ms() - system_cpu_before_ms_ - result_.cpu_ms - load_cpu_ms - kTickErrorMs;
    result_.other_load = std::clamp(other_cpu_ms / std::max(result_.wall_ms, 1.0) / get_usable_cpus().size(), 0.0, 1.0);
  }

  void measure_program(Process& program) {
    if (experiment_.open_loop.is_enabled() || experiment_.warmup_is_setup) {
      const std::string_view marker = experiment_.open_loop.is_enabled() ? "warm-up done" : "set-up done";
      while (!contains(read_file(directory_ / "output.txt"), marker)) {
        if (exits_within(program, kPollIntervalMs)) break;
      }
      begin_measurement(program);
    } else if (experiment_.warmup_ms > 0) {
      exits_within(program, experiment_.warmup_ms);
      begin_measurement(program);
    }
    exits_within(program, INFINITY);
    const ExitStatus exit_status = program.terminate(0);
    if (!exit_status.is_success()) throw classify_failure(exit_status);
    if (exit_status.end_steady_ms <= launched_ms_ + result_.window_begin_ms)
      throw Failure{"error", "it exited during the warm-up, so nothing was measured"};
    end_measurement(exit_status.end_steady_ms, exit_status.cpu_ms);
  }

  void require_alive(Process& service) const {
    if (const auto exit_status = service.wait_for_exit(0))
      throw classify_failure(*exit_status, " before the service was stopped");
  }

  // Runs `command` while the service runs. Returns nothing if it was killed after `timeout_ms`.
  std::optional<ExitStatus> run_alongside_service(Process& service, const std::string& command, const char* output,
                                                  double timeout_ms) {
    Process client(make_shell_launch(command), create_output_file(output));
    const double deadline_ms = get_steady_time_ms() + timeout_ms;
    while (get_steady_time_ms() < deadline_ms &&
           !exits_within(client, std::min(kReadyRetryMs, deadline_ms - get_steady_time_ms())))
      require_alive(service);
    require_alive(service);
    return client.wait_for_exit(0);
  }

  std::optional<ExitStatus> run_load(Process& service, const char* output, double timeout_ms) {
    if (experiment_.service.load.empty()) {
      exits_within(service, timeout_ms);
      require_alive(service);
      return std::nullopt;
    }
    const auto exit_status = run_alongside_service(service, experiment_.service.load, output, timeout_ms);
    if (exit_status && !exit_status->is_success())
      throw Failure{"error", "the load command ended with " + exit_status->describe() +
                                 extract_failure_line(directory_ / output)};
    return exit_status;
  }

  // The load generator restarts after the warm-up, so that its own metrics exclude the warm-up too.
  void measure_service(Process& service) {
    const ServiceOptions& service_options = experiment_.service;
    timeout_detail_ = ", still waiting for the readiness command to succeed";
    while (!service_options.ready.empty() &&
           // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is no timeout
           !run_alongside_service(service, service_options.ready, "ready.txt", INFINITY)->is_success()) {
      exits_within(service, kReadyRetryMs);
    }
    timeout_detail_ = "";
    const double warmup_end_ms = get_steady_time_ms() + experiment_.warmup_ms;
    while (get_steady_time_ms() < warmup_end_ms) run_load(service, "warmup.txt", warmup_end_ms - get_steady_time_ms());
    begin_measurement(service);
    const auto load =
        run_load(service, "load.txt", service_options.load.empty() ? service_options.duration_ms : INFINITY);
    end_measurement(get_steady_time_ms(), service.get_cpu_time_ms(), load ? load->cpu_ms : 0);
    if (!service_options.start.empty() && !fs::exists(directory_ / "java-ran")) {
      throw Failure{"error",
                    "the start script did not run `java` from PATH or JAVA_HOME, so the lab could not select its VM"};
    }
  }

  // An uncaught OutOfMemoryError outside the main thread leaves the exit status at zero.
  void check_output() {
    const std::string fatal_oom_pattern =
        R"((?:Exception in thread .*|Exception: |Terminating due to )(java\.lang\.OutOfMemoryError.{0,100}))";
    const std::string any_oom_pattern =
        R"(java\.lang\.OutOfMemoryError.{0,100}|Too small (?:maximum|initial) heap|GC triggered before VM)";
    auto matches = find_last_matches(directory_ / "output.txt", {fatal_oom_pattern, any_oom_pattern});
    if (matches.contains(fatal_oom_pattern) || (!result_.is_success() && matches.contains(any_oom_pattern))) {
      result_.status = "out-of-memory";
      result_.cause = matches[any_oom_pattern];
    } else if (result_.is_success() && !fs::exists(directory_ / "gc.log")) {
      result_.status = "error";
      result_.cause = "the VM wrote no GC log";
    }
  }

  const Plan& plan_;
  const Experiment& experiment_;
  const Cell& cell_;
  const fs::path& directory_;
  FileDescriptor directory_descriptor_;
  bool writes_event_log_;
  RunResult result_;
  std::string_view timeout_detail_;  // appended to the cause of a timeout
  double launched_ms_ = 0;
  double cpu_before_ms_ = 0;
  double system_cpu_before_ms_ = 0;
};

}  // namespace

RunResult execute_run(const Plan& plan, const Cell& cell, std::size_t repetition, const fs::path& directory) {
  for (int attempt = 1;; ++attempt) {
    fs::remove_all(directory);
    fs::create_directories(directory);
    require_disk_space(directory);
    RunResult result = RunController(plan, cell, repetition, directory).measure_run();
    require_disk_space(directory);
    if (result.status != "suspended" || attempt == kMaxAttemptsIfSuspended) return result;
  }
}

}  // namespace tessera::lab
