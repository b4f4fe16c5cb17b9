#include "vm/jit/runtime/leaf_calls.h"

#include "vm/bytecode/java_math.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::jit::leaves {

std::uint64_t compute_float_remainder(std::uint32_t dividend, std::uint32_t divisor) {
  return std::bit_cast<std::uint32_t>(
      java::compute_remainder(std::bit_cast<float>(dividend), std::bit_cast<float>(divisor)));
}

std::uint64_t compute_double_remainder(std::uint64_t dividend, std::uint64_t divisor) {
  return std::bit_cast<std::uint64_t>(
      java::compute_remainder(std::bit_cast<double>(dividend), std::bit_cast<double>(divisor)));
}

Ref try_clone_object(Ref object) {
  const Class* type = get_class_of(object);
  const std::size_t bytes = gc::get_object_bytes(object);
  Thread& thread = Thread::get_current();
  if (!is_cloned_by_copying(*type) || bytes > static_cast<std::size_t>(thread.tlab_end - thread.tlab_top)) return {};
  const Ref copy =
      allocate_object(thread, gc::Header::make_initial(type->id), bytes, type->is_array() ? object.get_length() : 0);
  copy_clone_body(object, copy);
  return copy;
}

void copy_clone_body(Ref from, Ref to) {
  const gc::NoSafepointScope no_safepoint;
  gc::copy_object_body(Thread::get_current(), from, to);
}

int is_assignable(const Class* to, const Class* from) {
  const gc::NoSafepointScope no_safepoint;
  return static_cast<int>(to->is_assignable_from(from));
}

Ref compare_exchange_ref(Ref object, std::int64_t offset, Ref expected, Ref value) {
  return gc::compare_exchange_ref(Thread::get_current(), object.get_slot(offset), expected, value);
}

Ref exchange_ref(Ref object, std::int64_t offset, Ref value) {
  return gc::exchange_ref(Thread::get_current(), object.get_slot(offset), value);
}

}  // namespace tessera::vm::jit::leaves
