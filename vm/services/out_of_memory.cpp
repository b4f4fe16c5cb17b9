// The actions that flags request at the first OutOfMemoryError.
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <format>

#include "base/clock.h"
#include "base/fatal.h"
#include "base/print.h"
#include "base/text.h"
#include "gc/flags/flag.h"
#include "vm/runtime/lifecycle.h"
#include "vm/runtime/upcalls.h"
#include "vm/services/dumps/heap_dump.h"
#include "vm/services/management/diagnostics.h"
#include "vm/services/shell_command.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

gc::BoolFlag HeapDumpOnOutOfMemoryError("HeapDumpOnOutOfMemoryError", false,
                                        "Write a heap dump when the heap or the metaspace first runs out");
gc::StringFlag HeapDumpPath("HeapDumpPath", "",
                            "The file or directory for HeapDumpOnOutOfMemoryError; by default, java_pid<pid>.hprof");
gc::StringFlag OnOutOfMemoryError(
    "OnOutOfMemoryError", "", "A shell command to run at the first OutOfMemoryError; %p is the process id. Repeatable",
    {.is_list = true});
gc::BoolFlag CrashOnOutOfMemoryError("CrashOnOutOfMemoryError", false,
                                     "Abort with a crash report at the first OutOfMemoryError");
gc::BoolFlag ExitOnOutOfMemoryError("ExitOnOutOfMemoryError", false,
                                    "Exit with status 3 at the first OutOfMemoryError");

void print_and_flush(const std::string& line) {
  base::print_to_stream(stdout, "{}\n", line);
  std::fflush(stdout);
}

std::string get_heap_dump_path() {
  std::string path = base::expand_process_id(read_writable_flag(HeapDumpPath));
  std::string name = std::format("java_pid{}.hprof", getpid());
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) return std::format("{}/{}", path, name);
  return path.empty() ? name : path;
}

void write_heap_dump(Thread& thread, std::string_view message) {
  std::string path = get_heap_dump_path();
  print_and_flush(std::format("java.lang.OutOfMemoryError: {}\nDumping heap to {} ...", message, path));
  base::Nanos start = base::get_uptime();
  auto [bytes, error] = dump_heap(thread, path);
  double seconds = base::to_ms(base::get_uptime() - start) / 1000;
  print_and_flush(error != 0 ? std::format("Unable to create {}: {}", path, std::strerror(error))
                             : std::format("Heap dump file created [{} bytes in {:.3f} secs]", bytes, seconds));
}

void run_command(Thread& thread, std::string_view message) {
  std::string command = base::expand_process_id(*OnOutOfMemoryError);
  print_and_flush(
      std::format("#\n# java.lang.OutOfMemoryError: {}\n# -XX:OnOutOfMemoryError=\"{}\"\n"
                  "#   Executing /bin/sh -c \"{}\"...",
                  message, *OnOutOfMemoryError, command));
  gc::BlockedScope blocked_scope(thread);
  if (const int error = run_shell_command(command.c_str())) {
    print_and_flush(std::format("# It could not be started: {}", std::strerror(error)));
  }
}

}  // namespace

void report_out_of_memory(Thread& thread, std::string_view message) {
  static std::atomic<bool> is_reported = false;
  if (is_reported.exchange(true)) return;
  if (read_writable_flag(HeapDumpOnOutOfMemoryError) == "true") write_heap_dump(thread, message);
  if (!OnOutOfMemoryError->empty()) run_command(thread, message);
  if (*CrashOnOutOfMemoryError) {
    print_and_flush(std::format("Aborting due to java.lang.OutOfMemoryError: {}", message));
    base::report_fatal_error(std::format("OutOfMemory encountered: {}", message));
  }
  if (*ExitOnOutOfMemoryError) {
    print_and_flush(std::format("Terminating due to java.lang.OutOfMemoryError: {}", message));
    halt_vm(3);
  }
}

}  // namespace tessera::vm
