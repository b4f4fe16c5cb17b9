#include "experiments/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <ctime>
#include <format>
#include <fstream>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr int kControlSocket = 3;  // the supervisor's descriptor of the socket pair
constexpr double kInterruptCheckMs = 50;
constexpr int kSuspensionCheckMs = 500;
constexpr double kMaxWakeupDelayMs = 2000;

std::atomic<bool> interrupted = false;

template <class Clock>
double get_time_ms() {
  return std::chrono::duration<double, std::milli>(Clock::now().time_since_epoch()).count();
}

// Unlike the steady clock, this clock advances while the machine sleeps.
double get_boot_time_ms() {
  timespec time = {};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

bool wait_until_readable(int descriptor, double duration_ms) {
  const double deadline = get_steady_time_ms() + duration_ms;
  do {
    if (interrupted) throw Interrupted();
    pollfd poll_request = {descriptor, POLLIN, 0};
    const double slice_ms = std::clamp(deadline - get_steady_time_ms(), 0.0, kInterruptCheckMs);
    if (poll(&poll_request, 1, static_cast<int>(std::ceil(slice_ms))) > 0) return true;
  } while (get_steady_time_ms() < deadline);
  return false;
}

struct Descendant {
  pid_t pid;
  pid_t parent;
  double cpu_ms;  // includes reaped children
  bool is_stopped;
};

std::vector<Descendant> list_descendants(pid_t root) {
  std::vector<Descendant> processes;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto pid = parse_number(entry.path().filename().string());
    std::string line;
    if (!pid || !std::getline(std::ifstream(entry.path() / "stat"), line)) continue;
    const StringList fields = split(line.substr(line.rfind(')') + 1), ' ');  // starts at the state field; see proc(5)
    if (fields.size() < 15) continue;
    const double ticks = std::stod(fields[11]) + std::stod(fields[12]) + std::stod(fields[13]) + std::stod(fields[14]);
    processes.push_back(
        {static_cast<pid_t>(*pid), std::stoi(fields[1]), ticks * 1e3 / sysconf(_SC_CLK_TCK), fields[0] == "T"});
  }
  std::vector<Descendant> descendants;
  for (std::size_t index = 0; index <= descendants.size(); ++index) {
    const pid_t parent = index == 0 ? root : descendants[index - 1].pid;
    std::copy_if(processes.begin(), processes.end(), std::back_inserter(descendants),
                 [&](auto& process) { return process.parent == parent; });
  }
  return descendants;
}

void signal_descendants(int signal) {
  for (const Descendant& descendant : list_descendants(getpid())) kill(descendant.pid, signal);
}

pid_t spawn_command(StringList command, const LaunchOptions& launch) {
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(kControlSocket);
  sigset_t empty_set;
  sigemptyset(&empty_set);
  sigprocmask(SIG_SETMASK, &empty_set, nullptr);
  StringList environment = launch.environment;
  for (auto& variable : environment) putenv(variable.data());
  std::vector<char*> arguments;
  for (auto& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  if (chdir(launch.directory.c_str()) == 0) execvp(arguments[0], arguments.data());
  dprintf(STDERR_FILENO, "cannot run %s in %s: %s\n", arguments[0], launch.directory.c_str(), std::strerror(errno));
  _exit(127);
}

// Reaps exited children, and returns whether the command is finished. After SIGTERM that requires every descendant to
// have exited: a start script's shell exits at once, while its VM still runs shutdown hooks.
bool reap_children(pid_t command, const LaunchOptions& launch, bool is_terminating, ExitStatus& exit_status) {
  int status = 0;
  pid_t exited_pid = 0;
  while ((exited_pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
    if (WIFSTOPPED(status)) exit_status.was_suspended = true;
    if (exited_pid != command || WIFSTOPPED(status)) continue;
    exit_status.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    exit_status.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (!is_terminating && (!launch.waits_for_descendants || !exit_status.is_success())) return true;
  }
  return exited_pid < 0;
}

[[noreturn]] void supervise_command(const LaunchOptions& launch) {
  prctl(PR_SET_NAME, "lab-supervisor");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  setsid();
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  pollfd events[] = {{signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0}, {kControlSocket, POLLIN, 0}};

  const pid_t command = spawn_command(launch.command, launch);
  ExitStatus exit_status = {.signal = SIGKILL};
  bool is_disconnected = false;
  bool is_terminating = false;
  while (!is_disconnected && !reap_children(command, launch, is_terminating, exit_status)) {
    const double deadline_ms = get_boot_time_ms() + kSuspensionCheckMs + kMaxWakeupDelayMs;
    const bool timed_out = poll(events, 2, kSuspensionCheckMs) == 0;
    // A late wakeup means that the supervisor was suspended too. waitpid does not report a script's stopped children.
    if (get_boot_time_ms() > deadline_ms ||
        (timed_out && launch.waits_for_descendants &&
         std::ranges::any_of(list_descendants(getpid()), &Descendant::is_stopped))) {
      exit_status.was_suspended = true;
    }
    signalfd_siginfo message;
    if (events[0].revents != 0 && read(events[0].fd, &message, sizeof message) < 0) break;
    if (events[1].revents != 0) {
      is_disconnected = read(kControlSocket, &message, 1) <= 0;
      is_terminating = !is_disconnected;
      if (is_terminating) signal_descendants(SIGTERM);
    }
  }
  exit_status.end_steady_ms = get_steady_time_ms();
  for (pid_t exited_pid = 0; (exited_pid = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (exited_pid > 0) continue;
    signal_descendants(SIGKILL);
    usleep(1000);
  }
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    exit_status.cpu_ms += time.tv_sec * 1e3 + time.tv_usec / 1e3;
  exit_status.peak_rss_mb = usage.ru_maxrss / 1024.0;
  if (is_disconnected && !launch.cleanup_command.empty())
    waitpid(spawn_command(launch.cleanup_command, launch), nullptr, 0);
  _exit(send(kControlSocket, &exit_status, sizeof exit_status, MSG_NOSIGNAL) < 0 ? 1 : 0);
}

}  // namespace

void install_interrupt_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, [](int) { interrupted = true; });
}

void sleep_ms(double duration_ms) { wait_until_readable(-1, duration_ms); }
double get_steady_time_ms() { return get_time_ms<std::chrono::steady_clock>(); }
double get_epoch_time_ms() { return get_time_ms<std::chrono::system_clock>(); }

std::string ExitStatus::describe() const {
  return signal != 0 ? std::format("signal {} ({})", signal, strsignal(signal)) : std::format("exit status {}", code);
}

Process::Process(const LaunchOptions& launch, const FileDescriptor& output, const FileDescriptor& errors) {
  int socket_pair[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_pair) != 0)
    throw_error("socketpair failed: {}", std::strerror(errno));
  socket_ = FileDescriptor(socket_pair[0]);
  const FileDescriptor supervisor_socket(socket_pair[1]);
  supervisor_pid_ = fork();
  if (supervisor_pid_ < 0) throw_error("cannot start {}: {}", launch.command[0], std::strerror(errno));
  if (supervisor_pid_ > 0) return;
  dup2(output.get(), STDOUT_FILENO);
  dup2(errors.get(), STDERR_FILENO);
  dup2(supervisor_socket.get(), kControlSocket);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  closefrom(kControlSocket + 1);
  supervise_command(launch);
}

Process::~Process() {
  shutdown(socket_.get(), SHUT_WR);
  waitpid(supervisor_pid_, nullptr, 0);
}

std::optional<ExitStatus> Process::wait_for_exit(double duration_ms) {
  if (!exit_status_ && wait_until_readable(socket_.get(), duration_ms)) {
    ExitStatus exit_status;
    const bool is_received = recv(socket_.get(), &exit_status, sizeof exit_status, MSG_WAITALL) == sizeof exit_status;
    exit_status_ = is_received ? exit_status : ExitStatus{.signal = SIGKILL, .end_steady_ms = get_steady_time_ms()};
  }
  return exit_status_;
}

ExitStatus Process::terminate(double grace_period_ms) {
  if (grace_period_ms > 0) send(socket_.get(), "T", 1, MSG_NOSIGNAL);
  if (!wait_for_exit(grace_period_ms)) shutdown(socket_.get(), SHUT_WR);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): there is no timeout
  return *wait_for_exit(INFINITY);
}

double Process::get_cpu_time_ms() const {
  double total_ms = 0;
  for (const Descendant& descendant : list_descendants(supervisor_pid_)) total_ms += descendant.cpu_ms;
  return total_ms;
}

void Process::reset_peak_rss() const {
  for (const Descendant& process : list_descendants(supervisor_pid_))
    std::ofstream(std::format("/proc/{}/clear_refs", process.pid)) << 5;
}

CommandOutput capture_output(const LaunchOptions& launch, double timeout_ms) {
  const FileDescriptor output(memfd_create("output", MFD_CLOEXEC));
  const FileDescriptor errors(memfd_create("errors", MFD_CLOEXEC));
  const auto exit_status = Process(launch, output, errors).wait_for_exit(timeout_ms);
  if (!exit_status) throw_error("`{}` exceeded its timeout of {} s", shell_join(launch.command), timeout_ms / 1e3);
  const auto read_contents = [](const FileDescriptor& file) {
    return read_file(std::format("/proc/self/fd/{}", file.get()));
  };
  const std::string standard_output = read_contents(output);
  return {*exit_status, standard_output + read_contents(errors), standard_output};
}

}  // namespace tessera::lab
