#include "vm/services/fatal_signals.h"

#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "vm/jit/driver/jit.h"
#include "vm/runtime/mapped_access.h"
#include "vm/services/crash_report.h"
#include "vm/services/services.h"

namespace tessera::vm {
namespace {

constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

struct sigaction previous_actions[NSIG];

// The JDK's libjsig, if it is preloaded, records the handlers that are installed after the VM's, and leaves the VM's.
struct sigaction* (*get_recorded_action)(int signal) = nullptr;

void notify_libjsig(const char* function_name) {
  if (void* function = dlsym(RTLD_DEFAULT, function_name)) reinterpret_cast<void (*)()>(function)();
}

// Calls the host's handler with the signal mask that the kernel would have set. Returns false if there is none.
bool call_chained_handler(int signal, siginfo_t* info, void* context) {
  struct sigaction* const recorded_action = get_recorded_action != nullptr ? get_recorded_action(signal) : nullptr;
  struct sigaction& chained_action = recorded_action != nullptr ? *recorded_action : previous_actions[signal];
  struct sigaction action = chained_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if ((action.sa_flags & SA_RESETHAND) != 0) chained_action.sa_handler = SIG_DFL;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&action.sa_mask, signal);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);  // until the return from the signal
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  return true;
}

void handle_fatal_signal(int signal, siginfo_t* info, void* context) {
  const bool is_memory_fault = (signal == SIGSEGV || signal == SIGBUS) && info->si_code > 0;
  if (is_memory_fault && jit::handle_fault(context)) return;
  if (is_memory_fault && signal == SIGBUS) abort_mapped_access();
  if (!call_chained_handler(signal, info, context)) report_crash(*info);
}

void install_handler(int signal) {
  struct sigaction action{};
  action.sa_sigaction = handle_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  if (sigaction(signal, &action, &previous_actions[signal]) != 0) {
    throw std::system_error(errno, std::generic_category(), "sigaction");
  }
}

}  // namespace

void install_fatal_signal_handlers() {
  prepare_crash_report();
  get_recorded_action = reinterpret_cast<decltype(get_recorded_action)>(dlsym(RTLD_DEFAULT, "JVM_get_signal_action"));
  notify_libjsig("JVM_begin_signal_setting");
  for (const int signal : kFaultSignals) install_handler(signal);
  notify_libjsig("JVM_end_signal_setting");
  // Not under libjsig, which would then keep the crash report from restoring the default action.
  install_handler(SIGABRT);
  unblock_fault_signals();
}

void unblock_fault_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : kFaultSignals) sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace tessera::vm
