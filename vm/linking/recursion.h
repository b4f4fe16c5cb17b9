// The bound on the VM's own recursion over class hierarchies and constant pools, whose depth the program controls.
#pragma once

#include <cstddef>

#include "vm/runtime/exceptions.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

// Throws StackOverflowError if the native stack has insufficient space for another recursion level.
inline void check_recursion_depth(Thread& thread) {
  // Taken from the native stack's reserve, so that a shallow hierarchy is still initialized wherever Java code can run:
  // a failed initialization is permanent.
  constexpr std::ptrdiff_t kRecursionBytes = 8 << 10;
  if (__builtin_frame_address(0) < static_cast<std::byte*>(thread.native_stack_limit) - kRecursionBytes) {
    throw_object(thread, new_stack_overflow_error(thread));
  }
}

}  // namespace tessera::vm
