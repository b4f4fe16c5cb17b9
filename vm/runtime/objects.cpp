#include "vm/runtime/objects.h"

#include <cstring>

#include "vm/config/runtime_state.h"
#include "vm/runtime/upcalls.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass finalizer_class{"java/lang/ref/Finalizer"};
constinit KnownMethod finalizer_register{finalizer_class, "register", "(Ljava/lang/Object;)V"};

void check_length(Thread& thread, std::int32_t length) {
  if (length < 0) throw_java_exception(thread, "NegativeArraySizeException", std::to_string(length));
}

// Marsaglia's xorshift. Each thread has its own sequence, so a single-threaded program repeats exactly.
std::uint32_t generate_hash(Thread& thread) {
  std::uint32_t& state = thread.hash_state;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

}  // namespace

Ref allocate_object(Thread& thread, gc::Header header, std::size_t bytes, std::int32_t length) {
  gc::assert_safepoint_allowed();
  if (std::byte* memory = thread.try_allocate(bytes)) {
    Ref object = Ref::at(memory);
    *object.get_header_address() = header.bits;
    if (length != 0) object.get_field<std::int32_t>(gc::kLengthOffset) = length;
    return object;
  }
  Ref object = runtime.heap->allocate_slow(thread, header, bytes, length);
  if (!object) throw_heap_exhausted(thread);
  return object;
}

Ref new_instance(Thread& thread, const Class* type, gc::SiteId site) {
  return allocate_object(thread, gc::Header::make_initial(type->id, site), type->instance_bytes, 0);
}

Ref new_initialized_instance(Thread& thread, Class* type) {
  if (type->flags.is_abstract()) throw_java_exception(thread, "InstantiationException", type->get_java_name());
  if (type == class_class.get_class(thread))
    throw_java_exception(thread, "IllegalAccessException", type->get_java_name());
  initialize_class(thread, type);
  return new_instance(thread, type);
}

Ref new_array(Thread& thread, const Class* array_class, std::int32_t length, gc::SiteId site) {
  check_length(thread, length);
  if (length > kMaxArrayLength) throw_out_of_memory(thread, "Requested array size exceeds VM limit");
  return allocate_object(thread, gc::Header::make_initial(array_class->id, site),
                         gc::compute_array_bytes(length, get_size_shift(array_class->component->type)), length);
}

Ref new_array(Thread& thread, Type primitive, std::int32_t length) {
  return new_array(thread, get_primitive_array_class(primitive), length);
}

Ref new_reference_array(Thread& thread, Class* component, std::int32_t length) {
  return new_array(thread, get_or_create_array_class(thread, component), length);
}

Ref new_object_array(Thread& thread, std::int32_t length) {
  return new_reference_array(thread, object_class.get_class(thread), length);
}

Ref new_multi_array(Thread& thread, const Class* array_class, std::span<const std::int32_t> lengths) {
  for (std::int32_t length : lengths) check_length(thread, length);
  Local array(thread, new_array(thread, array_class, lengths[0]));
  for (std::int32_t index = 0; lengths.size() > 1 && index < lengths[0]; ++index) {
    store_element(thread, array, index, new_multi_array(thread, array_class->component, lengths.subspan(1)));
  }
  return *array;
}

Ref new_byte_array(Thread& thread, Bytes bytes) {
  Ref array = new_array(thread, Type::kByte, static_cast<std::int32_t>(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), array.get_elements<std::uint8_t>());
  return array;
}

Ref clone_object(Thread& thread, Handle object) {
  const Class* type = get_class_of(*object);
  if (!type->is_cloneable || type->reference_kind != gc::ReferenceKind::kNone) {
    throw_java_exception(thread, "CloneNotSupportedException", type->get_java_name());
  }
  Local copy(thread, allocate_object(thread, gc::Header::make_initial(type->id), gc::get_object_bytes(*object),
                                     type->is_array() ? object->get_length() : 0));
  if (type->is_array()) {
    copy_array(thread, object, 0, copy, 0, object->get_length());  // which polls
  } else {
    gc::copy_object_body(thread, *object, *copy);
  }
  if (type->has_finalizer) register_finalizer(thread, copy);
  return *copy;
}

void register_finalizer(Thread& thread, Handle object) { finalizer_register(thread, object); }

std::int32_t get_identity_hash(Thread& thread, Ref object) {
  const gc::NoSafepointScope no_safepoint;
  gc::Header header = object.get_header();
  while (!header.has_hash()) {
    gc::Header hashed_header = header.copy_with_hash(generate_hash(thread));
    if (std::atomic_ref(*object.get_header_address()).compare_exchange_weak(header.bits, hashed_header.bits))
      header = hashed_header;
  }
  return static_cast<std::int32_t>(header.get_hash());
}

Value load_value(Thread& thread, Ref object, std::size_t offset, Type type) {
  if (type != Type::kRef)
    return dispatch_on_type(type, [&]<class T>(std::type_identity<T>) { return Value(object.get_field<T>(offset)); });
  bool is_weak = is_referent(object, offset);
  return is_weak ? gc::load_weak(thread, object.get_slot(offset)) : gc::load_ref(thread, object.get_slot(offset));
}

void store_value(Thread& thread, Ref object, std::size_t offset, Type type, Value value) {
  if (type == Type::kRef) {
    gc::store_ref(thread, object.get_slot(offset), value.get_ref());
  } else {
    dispatch_on_type(type, [&]<class T>(std::type_identity<T>) { object.get_field<T>(offset) = value.get_as<T>(); });
  }
}

Class* get_mirrored_class(Ref mirror_object) { return mirror_object ? mirror_class.get_value(mirror_object) : nullptr; }

}  // namespace tessera::vm
