#include "vm/runtime/lifecycle.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "base/native_resources.h"
#include "base/print.h"
#include "vm/config/runtime_state.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

std::atomic<const gc::VmOperationScope*> exit_operation = nullptr;

void flush_output() {
  const base::InfallibleAllocationScope infallible;
  if (runtime.heap != nullptr) runtime.heap->shut_down();
  std::fflush(nullptr);
}

}  // namespace

// libjvm.so is linked so that this replaces the registration of its static destructors: threads in the blocked state
// still read flags and tables while exit runs.
int ignore_static_destructor(void (*)(void*), void*, void*) asm("__wrap___cxa_atexit");
int ignore_static_destructor(void (*)(void*), void*, void*) { return 0; }

void abort_startup(std::string_view reason) {
  const base::InfallibleAllocationScope infallible;
  base::print_to_stream(stderr, "Error occurred during initialization of VM\n{}\n", reason);
  flush_output();
  if (abort_hook != nullptr) abort_hook();
  _exit(1);
}

// A thread in native code continues until it returns to the VM.
void stop_vm(Thread& thread) {
  const base::InfallibleAllocationScope infallible;
  flush_output();
  exit_operation = new gc::VmOperationScope(*runtime.heap, thread, "Exit");
}

void exit_vm(Thread& thread, int status) {
  stop_vm(thread);
  if (exit_hook != nullptr) exit_hook(status);
  std::exit(status);
}

bool is_vm_stopped() { return exit_operation != nullptr; }

void halt_vm(int status) {
  flush_output();
  if (exit_hook != nullptr) exit_hook(status);
  _exit(status);
}

}  // namespace tessera::vm
