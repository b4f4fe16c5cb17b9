// The handler of the signals that end a process: faults and SIGABRT.
#pragma once

namespace tessera::vm {

// A fault goes to the JIT first, which uses faults as checks, then to the access to mapped memory that is in progress,
// then to the host program's handler. Any other is a crash.
void install_fatal_signal_handlers();

}  // namespace tessera::vm
