// The volatile load of a reference.
#pragma once

#include <atomic>

#include "vm/metadata/types.h"

namespace tessera::vm {

// A barrier's load is relaxed, so on AArch64 it may be reordered before an earlier volatile store, which violates JLS
// 17.4.4. The result is that of a sequentially consistent load, unless `load_with_barrier` then finds a newer or
// forwarded reference.
template <class Load>
Ref load_volatile_ref(gc::Slot slot, Load load_with_barrier) {
  const Ref seq_cst_value{__atomic_load_n(&slot.address()->bits, __ATOMIC_SEQ_CST)};
  const Ref value = load_with_barrier();
  if (value != seq_cst_value) std::atomic_thread_fence(std::memory_order_acquire);
  return value;
}

}  // namespace tessera::vm
