#include "vm/runtime/mapped_access.h"

#include <atomic>
#include <csetjmp>

#include "base/assert.h"

namespace tessera::vm {
namespace {

// The signal handler reads it, so its access must not allocate.
[[gnu::tls_model("initial-exec")]] constinit thread_local sigjmp_buf* recovery_point = nullptr;

}  // namespace

bool try_mapped_access(FunctionRef<void()> access) {
  TESSERA_ASSERT(recovery_point == nullptr);
  sigjmp_buf buffer;
  // The handler blocks no signal, so the mask need not be saved, which would take a system call.
  if (sigsetjmp(buffer, 0) != 0) {
    recovery_point = nullptr;
    return false;
  }
  recovery_point = &buffer;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  recovery_point = nullptr;
  return true;
}

void abort_mapped_access() {
  if (recovery_point != nullptr) siglongjmp(*recovery_point, 1);
}

}  // namespace tessera::vm
