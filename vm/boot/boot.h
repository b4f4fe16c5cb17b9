// VM start-up and shutdown.
#pragma once

#include <span>
#include <string>

namespace tessera::vm {

class Thread;

// Reads the options, creates the heap and boots the class library on the calling thread, which is left in the running
// state. If the options are invalid, it prints the error and returns null, and may be called again. Any later failure
// calls abort_startup.
Thread* create_vm(std::span<const std::string> options);

// Waits for the other non-daemon threads, runs the shutdown hooks, ends `thread` and stops the VM.
void destroy_vm(Thread* thread);

}  // namespace tessera::vm
