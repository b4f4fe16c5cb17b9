// Handles exhaustion of the process's native memory limit or thread limit.
#pragma once

#include <functional>
#include <string_view>
#include <thread>

namespace tessera::base {

// Prints the message and exits with status 1.
[[noreturn]] void exit_at_resource_limit(std::string_view message);

// For code that cannot be unwound, such as a pause or a barrier: std::bad_alloc is never thrown inside it. An operator
// new that fails releases the reserve and tries again, and without a reserve the process exits.
class InfallibleAllocationScope {
 public:
  InfallibleAllocationScope() { ++depth_; }
  ~InfallibleAllocationScope() { --depth_; }
  InfallibleAllocationScope(const InfallibleAllocationScope&) = delete;
  InfallibleAllocationScope& operator=(const InfallibleAllocationScope&) = delete;

  // Maps the reserve, if it is not mapped and the limits allow it.
  static void replenish_reserve();

 private:
  static void handle_allocation_failure();

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local unsigned depth_ = 0;
};

// Runs `body` in an InfallibleAllocationScope. The result is not joinable if no thread could be created.
std::jthread try_start_thread(const char* name, std::function<void()> body);

}  // namespace tessera::base
