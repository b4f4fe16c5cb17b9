// The commands of OnError and OnOutOfMemoryError.
#pragma once

namespace tessera::vm {

// Runs `command` in /bin/sh and waits for it. Returns 0, or an errno if the shell could not be started. It allocates
// no memory and changes no signal disposition, so a signal handler may call it.
int run_shell_command(const char* command);

}  // namespace tessera::vm
