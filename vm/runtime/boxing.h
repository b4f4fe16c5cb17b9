// Conversions between primitive values and their wrapper objects.
#pragma once

#include <optional>

#include "vm/threads/handles.h"

namespace tessera::vm {

// Allocates a wrapper. Returns a reference unchanged, and null for void.
Ref box_value(Thread& thread, Type type, Value value);

struct UnboxedValue {
  Type type;
  Value value;
};
// Returns nullopt if `object` is null or not a wrapper.
std::optional<UnboxedValue> unbox_object(Thread& thread, Ref object);

// An identity or widening primitive conversion (JLS 5.1.2), if there is one.
std::optional<Value> widen_value(UnboxedValue from, Type to);

}  // namespace tessera::vm
