// The processors and the memory that the VM sizes itself for: the system's limits, unless a flag overrides them.
#pragma once

#include <cstddef>

#include "base/system_limits.h"
#include "gc/config/heap_flags.h"

namespace tessera::gc {

inline unsigned count_available_processors() {
  return *active_processor_count > 0 ? *active_processor_count : base::get_processor_limit();
}
inline std::size_t get_available_memory_bytes() { return *max_ram != 0 ? *max_ram : base::get_memory_limit(); }

}  // namespace tessera::gc
