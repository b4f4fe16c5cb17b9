// Accesses from C++ to memory that may be a mapped file, which raise SIGBUS if it was truncated or its disk is full.
#pragma once

#include "vm/support/function_ref.h"

namespace tessera::vm {

// Returns false if `access` raised SIGBUS. It is then exited by siglongjmp, so it must hold no object with a
// destructor, take no lock and reach no safepoint.
bool try_mapped_access(FunctionRef<void()> access);

// Like try_mapped_access, but without its overhead if `is_in_heap`.
template <class Access>
bool try_memory_access(bool is_in_heap, Access access) {
  if (!is_in_heap) return try_mapped_access(access);
  access();
  return true;
}

// From the SIGBUS handler. Returns only if the thread is not in try_mapped_access.
void abort_mapped_access();

}  // namespace tessera::vm
