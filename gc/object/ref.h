// References and the slots that hold them.
//
// The heap lies in the first 32 GB of the address space, so a reference is its object's address divided by 8 and
// decoding is free in an x86 address. A raw Ref is valid only until its thread's next safepoint.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gc/object/header.h"
#include "regions/address_states.h"

namespace tessera::gc {

inline constexpr unsigned kRefShift = 3;
inline constexpr std::size_t kObjectAlignment = 8;
inline constexpr std::size_t kHeaderBytes = 8;
inline constexpr std::size_t kLengthOffset = 8;  // of arrays and mirrors
inline constexpr std::size_t kArrayBase = 16;    // for every element type

class Slot;

struct Ref {
  std::uint32_t bits;

  static Ref at(const void* address) {
    return {static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address) >> kRefShift)};
  }

  explicit operator bool() const { return bits != 0; }
  bool operator==(const Ref&) const = default;

  std::byte* get_address() const { return reinterpret_cast<std::byte*>(std::uintptr_t{bits} << kRefShift); }
  template <class T>
  T& get_field(std::size_t offset) const {
    return *reinterpret_cast<T*>(get_address() + offset);
  }
  Slot get_slot(std::size_t offset) const;

  std::uint64_t* get_header_address() const { return &get_field<std::uint64_t>(0); }
  Header get_header() const { return {__atomic_load_n(get_header_address(), __ATOMIC_RELAXED)}; }
  ClassId get_class_id() const { return get_header().get_class_id(); }

  std::int32_t get_length() const { return get_field<std::int32_t>(kLengthOffset); }
  template <class T>
  T* get_elements() const {
    return &get_field<T>(kArrayBase);
  }
  Slot get_element_slot(std::size_t index) const;
};

// The address of a reference, in an object or a root. These accessors bypass the barriers.
class Slot {
 public:
  explicit Slot(Ref* location) : location_(location) {}

  Ref* address() const { return location_; }
  Ref load_raw() const { return {__atomic_load_n(&location_->bits, __ATOMIC_RELAXED)}; }
  // A release store, so that a thread that loads the reference also sees the object's header.
  void store_raw(Ref value) const { __atomic_store_n(&location_->bits, value.bits, __ATOMIC_RELEASE); }

 private:
  Ref* location_;
};

inline Slot Ref::get_slot(std::size_t offset) const { return Slot(&get_field<Ref>(offset)); }
inline Slot Ref::get_element_slot(std::size_t index) const { return Slot(get_elements<Ref>() + index); }

inline std::uint8_t get_region_state(Ref object) { return regions::get_address_state(object.get_address()); }

}  // namespace tessera::gc
