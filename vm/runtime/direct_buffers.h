// java.nio's direct buffers, over memory that the caller owns.
#pragma once

#include <format>

#include "vm/runtime/well_known.h"

namespace tessera::vm {

inline constinit KnownClass buffer_class{"java/nio/Buffer"};
inline constinit KnownField<void*> buffer_address{buffer_class, "address"};
inline constinit KnownField<std::int32_t> buffer_capacity{buffer_class, "capacity"};

inline bool is_direct_buffer(Ref object) {
  static constinit KnownClass direct_buffer_interface{"sun/nio/ch/DirectBuffer"};
  return direct_buffer_interface.has_instance(object);
}

inline Ref new_direct_buffer(Thread& thread, void* address, std::int64_t capacity) {
  static constinit KnownClass byte_buffer_class{"java/nio/DirectByteBuffer"};
  static constinit KnownMethod constructor{byte_buffer_class, "<init>", "(JI)V"};
  if (capacity < 0 || capacity > INT32_MAX) {
    throw_java_exception(thread, "IllegalArgumentException",
                         std::format("capacity {} is not in 0..{}", capacity, INT32_MAX));
  }
  return constructor.construct_object(thread, reinterpret_cast<std::int64_t>(address),
                                      static_cast<std::int32_t>(capacity));
}

}  // namespace tessera::vm
