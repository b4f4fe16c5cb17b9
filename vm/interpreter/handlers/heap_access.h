// The load or store of one field or element, for each type.
#pragma once

#include <atomic>

#include "gc/barrier/access.h"
#include "vm/runtime/volatile_load.h"
#include "vm/threads/thread.h"

namespace tessera::vm::handlers {

template <class T, bool kVolatile = false>
struct PrimitiveAccess {
  static constexpr std::size_t kBytes = sizeof(T);
  static constexpr bool kIsReference = false;
  static constexpr std::memory_order kOrder = kVolatile ? std::memory_order_seq_cst : std::memory_order_relaxed;

  static Value load_from_heap(Thread&, std::byte* address) {
    return std::atomic_ref(*reinterpret_cast<T*>(address)).load(kOrder);
  }
  static void store_to_heap(Thread&, std::byte* address, Value value) {
    std::atomic_ref(*reinterpret_cast<T*>(address)).store(value.get_as<T>(), kOrder);
  }
};

// Without a load barrier, a handler that loads makes no call and needs no stack frame.
template <bool kHasLoadBarrier, bool kVolatile = false>
struct RefAccess {
  static constexpr std::size_t kBytes = sizeof(Ref);
  static constexpr bool kIsReference = true;

  static Value load_from_heap(Thread& thread, std::byte* address) {
    const gc::Slot slot(reinterpret_cast<Ref*>(address));
    const auto load_slot = [&] { return kHasLoadBarrier ? gc::load_ref(thread, slot) : slot.load_raw(); };
    if constexpr (kVolatile) return load_volatile_ref(slot, load_slot);
    return load_slot();
  }
  static void store_to_heap(Thread& thread, std::byte* address, Value value) {
    gc::active_barrier_set->store_ref(thread, gc::Slot(reinterpret_cast<Ref*>(address)), value.get_ref());
    if (kVolatile) std::atomic_thread_fence(std::memory_order_seq_cst);
  }
};

// Calls `visitor` with the access policy for `type` under the heap's barrier. Floating-point values are copied as raw
// bits.
template <bool kVolatile, class Visitor>
auto dispatch_on_access(Type type, Visitor visitor) {
  switch (type) {
    case Type::kBoolean: return visitor(PrimitiveAccess<bool, kVolatile>{});
    case Type::kByte: return visitor(PrimitiveAccess<std::int8_t, kVolatile>{});
    case Type::kChar: return visitor(PrimitiveAccess<std::uint16_t, kVolatile>{});
    case Type::kShort: return visitor(PrimitiveAccess<std::int16_t, kVolatile>{});
    case Type::kInt:
    case Type::kFloat: return visitor(PrimitiveAccess<std::int32_t, kVolatile>{});
    case Type::kLong:
    case Type::kDouble: return visitor(PrimitiveAccess<std::int64_t, kVolatile>{});
    default:
      return gc::is_load_barrier_active ? visitor(RefAccess<true, kVolatile>{})
                                        : visitor(RefAccess<false, kVolatile>{});
  }
}

}  // namespace tessera::vm::handlers
