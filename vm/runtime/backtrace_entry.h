// One frame of a backtrace in 64 bits: the address of its Method, then 16 bits of bci.
#pragma once

#include <cstdint>

#include "base/assert.h"
#include "vm/runtime/stack_walk.h"

namespace tessera::vm::backtrace_entry {

inline constexpr unsigned kBciBits = 16;
// Linux user addresses have up to 48 bits, all of which AArch64 uses, so this flag occupies an alignment bit.
inline constexpr std::uint64_t kCreatedInHiddenFrame = 1ULL << kBciBits;
static_assert(alignof(Method) > 1);

inline std::uint64_t pack_frame(JavaFrame frame) {
  const auto address = reinterpret_cast<std::uint64_t>(frame.method);
  TESSERA_ASSERT(address >> (64 - kBciBits) == 0);
  return address << kBciBits | frame.bci;
}

inline JavaFrame unpack_frame(std::uint64_t entry) {
  return {reinterpret_cast<Method*>((entry & ~kCreatedInHiddenFrame) >> kBciBits), static_cast<std::uint16_t>(entry)};
}

}  // namespace tessera::vm::backtrace_entry
