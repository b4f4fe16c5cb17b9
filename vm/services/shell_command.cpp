#include "vm/services/shell_command.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

namespace tessera::vm {

int run_shell_command(const char* command) {
  const char* const arguments[] = {"/bin/sh", "-c", command, nullptr};
  pid_t child_pid = 0;
  const int error =
      posix_spawn(&child_pid, arguments[0], nullptr, nullptr, const_cast<char* const*>(arguments), environ);
  if (error != 0) return error;
  while (waitpid(child_pid, nullptr, 0) < 0 && errno == EINTR) continue;
  return 0;
}

}  // namespace tessera::vm
