#include "vm/jit/code/compiled_code.h"

#include <algorithm>

namespace tessera::vm::jit {

const Site& CompiledCode::find_site(const std::uint8_t* return_address) const {
  const auto offset = static_cast<std::uint32_t>(return_address - start);
  if (offset >= deoptimization_pad_offset) return sites[offset - deoptimization_pad_offset];
  return *std::ranges::lower_bound(sites, offset, {}, &Site::offset);
}

}  // namespace tessera::vm::jit
