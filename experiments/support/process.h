// Child processes that cannot outlive the lab, and the clocks and signal handling for waiting on them.
//
// Each command runs under a supervisor: a subreaper process in its own session. When the lab's end of the socket
// between them closes, even by SIGKILL, the supervisor kills all of the command's descendants.
#pragma once

#include <sys/types.h>

#include <exception>
#include <optional>

#include "experiments/support/files.h"

namespace tessera::lab {

struct Interrupted : std::exception {};

// After this call, SIGINT, SIGTERM and SIGHUP make every wait throw Interrupted.
void install_interrupt_handlers();
void sleep_ms(double duration_ms);
double get_steady_time_ms();
double get_epoch_time_ms();

struct LaunchOptions {
  StringList command;
  fs::path directory = ".";
  StringList environment = {};         // NAME=VALUE, added to the lab's environment
  bool waits_for_descendants = false;  // for a start script that daemonizes
  StringList cleanup_command = {};     // runs if the command is killed
};

struct ExitStatus {
  int code = 0;
  int signal = 0;
  double cpu_ms = 0;  // of all descendants
  double peak_rss_mb = 0;
  double end_steady_ms = 0;
  bool was_suspended = false;  // a process was stopped by a signal, or the machine slept

  bool is_success() const { return code == 0 && signal == 0; }
  std::string describe() const;
};

class Process {
 public:
  // The command's standard input is /dev/null.
  Process(const LaunchOptions& launch, const FileDescriptor& output, const FileDescriptor& errors);
  Process(const LaunchOptions& launch, const FileDescriptor& output) : Process(launch, output, output) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  std::optional<ExitStatus> wait_for_exit(double duration_ms);
  // Sends SIGTERM, and SIGKILL after the grace period, to the command and all of its descendants.
  ExitStatus terminate(double grace_period_ms);
  double get_cpu_time_ms() const;
  void reset_peak_rss() const;

 private:
  pid_t supervisor_pid_ = 0;
  FileDescriptor socket_;
  std::optional<ExitStatus> exit_status_;
};

struct CommandOutput {
  ExitStatus exit_status;
  std::string output;  // standard output followed by standard error, never interleaved
  std::string standard_output;
};

// Runs a command to completion. Throws after `timeout_ms`.
CommandOutput capture_output(const LaunchOptions& launch, double timeout_ms = 300e3);

}  // namespace tessera::lab
