// How the test barriers report to a Java program.
#pragma once

#include <cstdint>

#include "gc/object/layout.h"

namespace tessera::gc {

// A probe is a long[kCounterCount] with kProbeMagic at index 0, in which the barriers count the accesses that transfer
// a reference to it. Routes.java has the same constants.
inline constexpr std::int64_t kProbeMagic = 0x6261727269657273;
enum Counter : std::uint8_t {
  kLoad = 1,
  kWeakLoad,
  kNoKeepAliveLoad,
  kStore,
  kAtomic,
  kArrayCopy,
  kClone,
  kClear,
  // These two are process-wide totals, which every access to the probe refreshes.
  kWeakRootLoadTotal,
  kKeepAliveTotal,
  kCounterCount,
};

// Null if `object` is not a probe.
inline std::int64_t* find_probe_counters(Ref object) {
  if (!object) return nullptr;
  const Layout& layout = layout_of(object);
  if (layout.shape != Shape::kPrimitiveArray || layout.element_shift != 3) return nullptr;
  auto* const counters = object.get_elements<std::int64_t>();
  return object.get_length() == kCounterCount && counters[0] == kProbeMagic ? counters : nullptr;
}

}  // namespace tessera::gc
