// SIGQUIT, and the signals that programs handle through jdk.internal.misc.Signal. A handler only counts the signal; the
// Signal Dispatcher thread does the rest.
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <format>

#include "base/print.h"
#include "gc/flags/options.h"
#include "vm/binding/native.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/vm_flags.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"
#include "vm/services/dumps/thread_dump.h"
#include "vm/services/fatal_signals.h"
#include "vm/services/management/memory.h"
#include "vm/services/services.h"

namespace tessera::vm {
namespace {

constinit KnownClass signal_class{"jdk/internal/misc/Signal"};
constinit KnownMethod dispatch_signal{signal_class, "dispatch", "(I)V"};

// Java's codes for a handler. Any other value is the address of a C function.
constexpr std::int64_t kRefused = -1, kIgnored = 1, kJavaHandler = 2;

std::atomic<int> pending_counts[NSIG];
sem_t signal_semaphore;

void record_signal(int signal) {
  int saved_errno = errno;
  ++pending_counts[signal];
  sem_post(&signal_semaphore);
  errno = saved_errno;
}

// Unlike SIG_IGN, this is not inherited by child processes.
void ignore_signal(int) {}

int await_signal(Thread& thread) {
  gc::BlockedScope blocked_scope(thread);
  while (true) {
    for (int signal = 1; signal < NSIG; ++signal) {
      if (pending_counts[signal] == 0) continue;
      --pending_counts[signal];
      return signal;
    }
    sem_wait(&signal_semaphore);
  }
}

void print_thread_dump(Thread& thread) {
  base::print_to_stream(stdout, "{}", format_thread_dump(thread));
  std::fflush(stdout);
}

void dispatch_signals(Thread& thread) {
  while (true) {
    const int signal = await_signal(thread);
    if (try_run_action([&] { signal == SIGQUIT ? print_thread_dump(thread) : void(dispatch_signal(thread, signal)); }))
      continue;
    const Class* error_class = get_class_of(thread.take_exception());
    // Formatting the warning may need the native memory that has just run out.
    try_run_action([&] {
      gc::print_warning(std::format("{} while dispatching SIG{}", error_class->get_java_name(), sigabbrev_np(signal)));
    });
    thread.take_exception();
  }
}

std::int32_t find_signal(Thread& thread, Ref name) {
  require_non_null(thread, name);
  std::string signal_name = to_modified_utf8(name);
  if (signal_name == "IO") return SIGIO;  // the C library calls it POLL
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigabbrev_np(signal) != nullptr && signal_name == sigabbrev_np(signal)) return signal;
  }
  return -1;
}

bool is_shutdown_signal(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

bool has_disposition(int signal, sighandler_t disposition) {
  struct sigaction current_action{};
  return sigaction(signal, nullptr, &current_action) == 0 && current_action.sa_handler == disposition;
}

std::int64_t set_handler(std::int32_t signal, std::int64_t handler) {
  if (signal == SIGSEGV || signal == SIGILL || signal == SIGFPE || signal == SIGQUIT) return kRefused;
  if (is_shutdown_signal(signal)) {
    if (*flags::ReduceSignalUsage) return kRefused;
    if (has_disposition(signal, SIG_IGN)) return kIgnored;  // for example by nohup
  }
  sighandler_t old_handler =
      std::signal(signal, handler == kJavaHandler ? record_signal : reinterpret_cast<sighandler_t>(handler));
  return old_handler == record_signal ? kJavaHandler : reinterpret_cast<std::int64_t>(old_handler);
}

void raise_signal(std::int32_t signal) { std::raise(signal); }

const NativeTable kSignalNatives{"jdk/internal/misc/Signal",
                                 {make_native<find_signal>("findSignal0"), make_native<set_handler>("handle0"),
                                  make_native<raise_signal>("raise0")}};

}  // namespace

void install_signal_handlers() {
  sem_init(&signal_semaphore, 0, 0);
  install_fatal_signal_handlers();
  for (int signal : {SIGPIPE, SIGXFSZ}) {
    // A handler that the host installed is kept.
    if (has_disposition(signal, SIG_DFL) || has_disposition(signal, SIG_IGN)) std::signal(signal, ignore_signal);
  }
  if (*flags::ReduceSignalUsage) return;
  std::signal(SIGQUIT, record_signal);
  // The parent process may have blocked these. The VM's threads and child processes inherit this thread's mask.
  sigset_t signals;
  sigemptyset(&signals);
  for (int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void start_services(Thread& thread) {
  register_collection_listener();
  start_service_thread(thread, "Signal Dispatcher", dispatch_signals);
}

}  // namespace tessera::vm
