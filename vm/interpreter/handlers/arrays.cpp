// Array elements and lengths.
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/handlers/heap_access.h"
#include "vm/runtime/exceptions.h"

namespace tessera::vm::handlers {
namespace {

const Instruction* raise_index_out_of_bounds(const Instruction* pc, Frame& frame, Thread& thread) {
  return raise_exception(
      thread, new_index_error(thread, frame[pc->c].get_as<std::int32_t>(), frame[pc->b].get_ref().get_length()));
}

const Instruction* raise_array_store(const Instruction* pc, Frame& frame, Thread& thread) {
  return raise_exception(
      thread, new_throwable(thread, "ArrayStoreException", get_class_of(frame[pc->a].get_ref())->get_java_name()));
}

// Performs the null and bounds checks, then tail-calls `kContinuation(pc, frame, thread, array, element address)`.
template <std::size_t kElementBytes, auto kContinuation>
void access_element(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref array = frame[pc->b].get_ref();
  auto index = frame[pc->c].get_as<std::uint32_t>();
  if (!array) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  if (index >= static_cast<std::uint32_t>(array.get_length())) [[unlikely]] {
    [[gnu::musttail]] return enter_slow_path<raise_index_out_of_bounds>(pc, frame, thread);
  }
  [[gnu::musttail]] return kContinuation(pc, frame, thread, array,
                                         array.get_elements<std::byte>() + index * kElementBytes);
}

template <class Access>
[[gnu::always_inline]] inline void execute_element_load(const Instruction* pc, Frame& frame, Thread& thread, Ref,
                                                        std::byte* element) {
  frame[pc->a] = Access::load_from_heap(thread, element);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

template <class Access>
[[gnu::always_inline]] inline void execute_element_store(const Instruction* pc, Frame& frame, Thread& thread, Ref,
                                                         std::byte* element) {
  Access::store_to_heap(thread, element, frame[pc->a]);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

// bastore also applies to boolean arrays, which store only the low bit.
void store_byte(const Instruction* pc, Frame& frame, Thread& thread, Ref array, std::byte* element) {
  auto value = frame[pc->a].get_as<std::uint8_t>();
  if (value > 1 && get_class_of(array)->component->type == Type::kBoolean) value &= 1;
  *element = std::byte{value};
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

template <class Access>
[[gnu::noinline]] void store_with_subtype_check(const Instruction* pc, Frame& frame, Thread& thread, Ref array,
                                                std::byte* element) {
  if (!is_instance(frame[pc->a].get_ref(), get_class_of(array)->component)) [[gnu::musttail]]
    return enter_slow_path<raise_array_store>(pc, frame, thread);
  [[gnu::musttail]] return execute_element_store<Access>(pc, frame, thread, array, element);
}

template <class Access>
void store_reference(const Instruction* pc, Frame& frame, Thread& thread, Ref array, std::byte* element) {
  if (Ref value = frame[pc->a].get_ref()) {
    const Class* component = get_class_of(array)->component;
    if (get_class_of(value)->display[component->depth] != component) {
      [[gnu::musttail]] return store_with_subtype_check<Access>(pc, frame, thread, array, element);
    }
  }
  [[gnu::musttail]] return execute_element_store<Access>(pc, frame, thread, array, element);
}

}  // namespace

Handler select_array_handler(Op op) {
  bool is_load = op <= Op::kSaload;
  auto type = static_cast<Type>("IJFDLBCS"[op - (is_load ? Op::kIaload : Op::kIastore)]);
  if (op == Op::kBastore) return access_element<1, store_byte>;
  return dispatch_on_access<false>(type, [&]<class Access>(Access) -> Handler {
    if (is_load) return access_element<Access::kBytes, execute_element_load<Access>>;
    if constexpr (Access::kIsReference) return access_element<Access::kBytes, store_reference<Access>>;
    return access_element<Access::kBytes, execute_element_store<Access>>;
  });
}

void execute_arraylength(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref array = frame[pc->b].get_ref();
  if (!array) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  frame[pc->a] = array.get_length();
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

}  // namespace tessera::vm::handlers
