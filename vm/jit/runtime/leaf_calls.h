// C++ functions that compiled code calls directly. None reaches a safepoint or throws, and floats are passed as raw
// bits.
#pragma once

#include "vm/metadata/types.h"

namespace tessera::vm {
struct Class;
}

namespace tessera::vm::jit::leaves {

std::uint64_t compute_float_remainder(std::uint32_t dividend, std::uint32_t divisor);
std::uint64_t compute_double_remainder(std::uint64_t dividend, std::uint64_t divisor);

// Object.clone within the TLAB. Null if the object does not fit, or needs more than a copy.
Ref try_clone_object(Ref object);
// For a clone that was just allocated.
void copy_clone_body(Ref from, Ref to);

int is_assignable(const Class* to, const Class* from);

Ref compare_exchange_ref(Ref object, std::int64_t offset, Ref expected, Ref value);
Ref exchange_ref(Ref object, std::int64_t offset, Ref value);

}  // namespace tessera::vm::jit::leaves
