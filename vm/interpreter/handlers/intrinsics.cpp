#include "vm/interpreter/handlers/intrinsics.h"

#include "vm/binding/native.h"
#include "vm/bytecode/bytecode.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/handlers/heap_access.h"
#include "vm/runtime/compiler_upcalls.h"

namespace tessera::vm::handlers {
namespace {

// A getter has one argument, which leaves this entry free for the field's offset.
constexpr unsigned kFieldOffsetIndex = 1;

void construct_object(const Instruction* pc, Frame& frame, Thread& thread) {
  if (get_class_of(frame[pc->cast_to<CallInstruction>().arguments[0]].get_ref())->has_finalizer) [[unlikely]] {
    [[gnu::musttail]] return execute_fallback_call(pc, frame, thread);
  }
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<CallInstruction>(), frame, thread);
}

void call_leaf(const Instruction* pc, Frame& frame, Thread& thread) {
  const auto& call = pc->cast_to<CallInstruction>();
  if (!call.method->is_static() && !frame[call.arguments[0]].get_ref()) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  Value* slots = frame.get_slots() + call.b;
  for (int slot = 0; slot < call.c; ++slot) slots[slot] = frame[call.arguments[slot]];
  frame[call.a] = call.method->builtin->invoke(thread, slots);
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<CallInstruction>(), frame, thread);
}

template <class Access, bool kChecksClass>
void call_getter(const Instruction* pc, Frame& frame, Thread& thread) {
  const auto& call = pc->cast_to<CallInstruction>();
  Ref receiver = frame[call.arguments[0]].get_ref();
  if (!receiver || (kChecksClass && receiver.get_class_id() != call.cached_class)) [[gnu::musttail]]
    return execute_fallback_call(pc, frame, thread);
  frame[call.a] = Access::load_from_heap(thread, receiver.get_address() + call.arguments[kFieldOffsetIndex]);
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<CallInstruction>(), frame, thread);
}

// If `method` is a trivial getter of a field that its own class declares, that field; otherwise null.
const Field* find_getter_field(const Method& method) {
  Bytes code = method.bytecode;
  if (method.flags.has_any_flag(AccessFlags::kStatic | AccessFlags::kSynchronized) || method.argument_slot_count != 1 ||
      code.size() != 5 || static_cast<Op>(code[0]) != Op::kAload0 || static_cast<Op>(code[1]) != Op::kGetfield ||
      !decode_bytecode(code, 4).is_return() || is_traced(method)) {
    return nullptr;
  }
  const Class& holder = *method.holder;
  unsigned index = decode_bytecode(code, 1).operand;
  if (holder.pool.get_first_operand(index) != holder.this_index) return nullptr;
  const Field* field = holder.find_field(holder.pool.get_member(index).name, holder.pool.get_member(index).descriptor);
  bool is_supported = field != nullptr && !field->flags.has_any_flag(AccessFlags::kStatic | AccessFlags::kVolatile) &&
                      field->type == method.result_type && field->offset <= UINT16_MAX && !is_referent(*field);
  return is_supported ? field : nullptr;
}

template <bool kChecksClass>
Handler select_getter_intrinsic(CallInstruction& call, const Method& method) {
  const Field* field = jit::is_enabled() ? nullptr : find_getter_field(method);
  if (field == nullptr) return nullptr;
  call.arguments[kFieldOffsetIndex] = field->offset;
  return dispatch_on_access<false>(field->type,
                                   []<class Access>(Access) -> Handler { return call_getter<Access, kChecksClass>; });
}

}  // namespace

void execute_fallback_call(const Instruction* pc, Frame& frame, Thread& thread) {
  const auto& site = pc->cast_to<CallInstruction>();
  Dispatch dispatch = site.method->is_static() ? Dispatch::kStatic : Dispatch::kSpecial;
  if (site.cached_method != nullptr)
    dispatch = site.method->holder->is_interface() ? Dispatch::kInterface : Dispatch::kVirtual;
  [[gnu::musttail]] return select_call_handler(dispatch, site.c)(pc, frame, thread);
}

Handler select_bound_call_intrinsic(CallInstruction& call) {
  const Method& method = *call.method;
  if (method.holder->super == nullptr && method.is_constructor()) return construct_object;
  if (Handler handler = find_library_intrinsic(method)) return handler;
  if (method.builtin == nullptr) return select_getter_intrinsic<false>(call, method);
  return method.builtin->is_leaf && method.argument_slot_count <= CallInstruction::kMaxListedSlots ? call_leaf
                                                                                                   : nullptr;
}

Handler select_cached_call_intrinsic(CallInstruction& call) {
  return select_getter_intrinsic<true>(call, *call.cached_method);
}

}  // namespace tessera::vm::handlers
