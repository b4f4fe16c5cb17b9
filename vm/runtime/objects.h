// Allocating, reading and writing Java objects from C++. Every reference access here goes through the barriers.
#pragma once

#include "gc/barrier/access.h"
#include "vm/metadata/class.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

inline constexpr std::int32_t kMaxArrayLength = INT32_MAX - 2;

// The object is zeroed except for the header and an array's length. Throws OutOfMemoryError.
Ref allocate_object(Thread& thread, gc::Header header, std::size_t bytes, std::int32_t length);

// Runs no initializer and no constructor.
Ref new_instance(Thread& thread, const Class* type, gc::SiteId site = {});
// Initializes the class. Throws InstantiationException if `type` is abstract.
Ref new_initialized_instance(Thread& thread, Class* type);
// These throw NegativeArraySizeException too.
Ref new_array(Thread& thread, const Class* array_class, std::int32_t length, gc::SiteId site = {});
Ref new_array(Thread& thread, Type primitive, std::int32_t length);
Ref new_reference_array(Thread& thread, Class* component, std::int32_t length);
Ref new_object_array(Thread& thread, std::int32_t length);
Ref new_multi_array(Thread& thread, const Class* array_class, std::span<const std::int32_t> lengths);
Ref new_byte_array(Thread& thread, Bytes bytes);

Ref clone_object(Thread& thread, Handle object);
inline bool is_cloned_by_copying(const Class& type) {
  return type.is_cloneable && !type.has_finalizer && type.reference_kind == gc::ReferenceKind::kNone;
}
// Called as Object.<init> returns, for an object whose class has_finalizer.
void register_finalizer(Thread& thread, Handle object);
std::int32_t get_identity_hash(Thread& thread, Ref object);  // reaches no safepoint

// System.arraycopy, with its checks.
void copy_array(Thread& thread, Handle from, std::int32_t from_index, Handle to, std::int32_t to_index,
                std::int32_t count);

// None of the following reaches a safepoint.
inline Ref load_element(Thread& thread, Ref array, std::size_t index) {
  return gc::load_ref(thread, array.get_element_slot(index));
}
// No type check. `array` is a Handle, so that `store_element(thread, array, i, allocate_object(...))` is safe.
inline void store_element(Thread& thread, Handle array, std::size_t index, Ref value) {
  gc::store_ref(thread, array->get_element_slot(index), value);
}

inline bool is_referent(Ref object, std::size_t offset) {
  return offset == gc::kReferentOffset && gc::layout_of(object).shape == gc::Shape::kReference;
}

// A field or element of any type. A load of Reference.referent keeps the referent alive.
Value load_value(Thread& thread, Ref object, std::size_t offset, Type type);
void store_value(Thread& thread, Ref object, std::size_t offset, Type type, Value value);

// An array with `make_element(index)` in each element.
template <class ElementFactory>
Ref build_array(Thread& thread, Class* component, std::size_t length, ElementFactory make_element) {
  Local array(thread, new_reference_array(thread, component, static_cast<std::int32_t>(length)));
  for (std::size_t index = 0; index < length; ++index) store_element(thread, array, index, make_element(index));
  return *array;
}

// The class that the java.lang.Class `mirror_object` represents, or null if that is null.
Class* get_mirrored_class(Ref mirror_object);

}  // namespace tessera::vm
