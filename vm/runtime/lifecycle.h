// The end of the VM and of the process.
#pragma once

#include <string_view>

namespace tessera::vm {

class Thread;

// The `exit` and `abort` hooks of a program that embeds the VM. Set before create_vm.
inline void (*exit_hook)(int status) = nullptr;
inline void (*abort_hook)() = nullptr;

// Prints `reason`, calls the abort hook and ends the process with status 1.
[[noreturn]] void abort_startup(std::string_view reason);

// Flushes the logs and holds every other thread at a safepoint permanently.
void stop_vm(Thread& thread);

// Stops the VM and calls exit, which runs the handlers and destructors of the host and of JNI libraries.
[[noreturn]] void exit_vm(Thread& thread, int status);

// Whether the logs are flushed and every thread is held at a safepoint permanently.
bool is_vm_stopped();

// Flushes the logs and ends the process without a safepoint or exit handlers. For any thread in any state.
[[noreturn]] void halt_vm(int status);

}  // namespace tessera::vm
