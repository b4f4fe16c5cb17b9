// The JIT's totals, for the MXBeans.
#pragma once

#include <cstdint>

namespace tessera::vm::jit {

struct Statistics {
  std::int64_t compile_nanos, code_used_bytes, code_committed_bytes, code_max_bytes;
};

}  // namespace tessera::vm::jit
