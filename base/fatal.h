// The one exit for internal errors. Assertions and lock-order checks end here too.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tessera::base {

// Aborts the process on a violated invariant. Invalid input is a Java error or a launch error instead.
[[noreturn, gnu::cold, gnu::noinline]] inline void report_fatal_error(std::string_view message) {
  std::fprintf(stderr, "Tessera fatal error: %.*s\n", static_cast<int>(message.size()), message.data());
  std::abort();
}

}  // namespace tessera::base
