// Preprocesses the command line for libjli.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "vm/support/jdk_library.h"

namespace tessera::launcher {

struct Arguments {
  std::string first_token;  // the user's first argument, or empty
  std::vector<std::string> tokens;
};

// Splices in JDK_JAVA_OPTIONS and the @argfiles, tells the VM which options came from them, and drops any choice of
// another VM. A tool, such as javac, takes the VM's options after -J.
Arguments read_arguments(const vm::JdkLibrary& jli, std::span<char*> command_line, bool is_tool);

}  // namespace tessera::launcher
