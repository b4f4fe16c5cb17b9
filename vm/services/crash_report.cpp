// Any VM state may be corrupt here. A fault while one section of the report is written skips to the next section, and
// an alarm ends a report that hangs.
#include "vm/services/crash_report.h"

#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <format>
#include <iterator>
#include <span>
#include <string>

#include "base/text.h"
#include "gc/flags/flag.h"
#include "gc/log/output.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/lifecycle.h"
#include "vm/runtime/stack_walk.h"
#include "vm/services/native_symbols.h"
#include "vm/services/shell_command.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

gc::StringFlag ErrorFile("ErrorFile", "",
                         "A file to which the crash report is also appended; %p stands for the process id");
gc::StringFlag OnError("OnError", "",
                       "A shell command to run after the crash report; %p stands for the process id. Repeatable",
                       {.is_list = true});

constexpr int kMaxFrames = 64;
constexpr unsigned kReportTimeoutSeconds = 60;

std::string error_file_path;
std::string error_command;
int error_file = -1;

template <class... Arguments>
void print_line(std::format_string<Arguments...> format, Arguments&&... arguments) {
  char line[512];
  char* end = std::format_to_n(line, sizeof line - 1, format, std::forward<Arguments>(arguments)...).out;
  *end++ = '\n';
  for (const int file : {STDERR_FILENO, error_file}) {
    if (file >= 0) gc::write_all_bytes(file, {line, end});
  }
}

void open_error_file() {
  if (error_file_path.empty()) return;
  error_file = open(error_file_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (error_file < 0) print_line("# Cannot open ErrorFile {}: {}", error_file_path, strerrordesc_np(errno));
}

void print_signal(const siginfo_t& info) {
  print_line("#\n# A fatal error has been detected by Tessera {}:\n#", TESSERA_VERSION);
  print_line("#  SIG{} at address {}, pid={}, tid={}\n#", sigabbrev_np(info.si_signo),
             info.si_code > 0 ? info.si_addr : nullptr, getpid(), gettid());
  if (error_file >= 0) print_line("# This report is saved in {}\n#", error_file_path);
  if (info.si_signo == SIGBUS) print_line("# A mapped file may have been truncated, or its disk may be full.\n#");
}

void print_collector() {
  if (runtime.heap == nullptr) return;
  print_line("\nCollector: {}, phase: {}", runtime.heap->get_collector_name(), runtime.heap->get_phase_name());
}

void print_java_stack() {
  Thread* thread = Thread::get_current_or_null();
  if (thread == nullptr) return;
  print_line("\nJava stack{}:", thread->is_in_native ? " (the thread was in native code)" : "");
  int frame_count = 0;
  walk_stack(*thread, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    print_line("  {}.{}{} bci {} line {}", method.holder->name, method.name, method.descriptor, frame.bci,
               method.find_line_number(frame.bci));
    return ++frame_count < kMaxFrames;
  });
}

// Printed last, as the only section that needs malloc. One byte before a return address is still in the caller.
void print_native_stack() {
  print_line("\nNative stack:");
  void* frames[kMaxFrames];
  for (void* frame : std::span(frames, backtrace(frames, kMaxFrames))) {
    print_line("  {}", describe_code_address(static_cast<char*>(frame) - 1));
  }
}

void run_error_command() {
  if (error_command.empty()) return;
  print_line("\n#   Executing /bin/sh -c \"{}\"...", error_command);
  if (const int error = run_shell_command(error_command.c_str())) {
    print_line("# It could not be started: {}", strerrordesc_np(error));
  }
}

// After the report, or at its timeout. The command has no timeout, as it may be a debugger.
[[noreturn]] void abort_process(int /*signal*/ = 0) {
  alarm(0);
  static std::atomic<bool> is_aborting = false;
  if (!is_aborting.exchange(true)) {
    run_error_command();
    if (abort_hook != nullptr) abort_hook();
  }
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace

void prepare_crash_report() {
  error_file_path = base::expand_process_id(*ErrorFile);
  error_command = base::expand_process_id(*OnError);
}

void report_crash(const siginfo_t& info) {
  static std::atomic<pid_t> reporting_thread_id = 0;
  pid_t expected_thread_id = 0;
  if (reporting_thread_id.compare_exchange_strong(expected_thread_id, gettid())) {
    std::signal(SIGALRM, abort_process);
    alarm(kReportTimeoutSeconds);
    open_error_file();
    print_signal(info);
  } else if (expected_thread_id != gettid()) {
    while (true) pause();  // the first thread to crash ends the process
  }
  constexpr void (*kSections[])() = {print_collector, print_java_stack, print_native_stack};
  static std::atomic<std::size_t> next_section_index = 0;
  while (next_section_index < std::size(kSections)) kSections[next_section_index++]();
  abort_process();
}

}  // namespace tessera::vm
