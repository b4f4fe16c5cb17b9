// Calls and returns. There is a call handler for each kind of dispatch and each small number of argument slots.
#include <array>
#include <format>

#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/handlers/intrinsics.h"
#include "vm/linking/call_sites.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/metaspace.h"

namespace tessera::vm::handlers {
namespace {

constexpr unsigned kVariableSlotCount = CallInstruction::kMaxListedSlots + 1;

const Instruction* handle_overflow_or_poll(const Instruction* pc, Frame& frame, Thread& thread) {
  if (frame.get_callee_frame(pc->b) > thread.stack_limit)
    return raise_exception(thread, new_stack_overflow_error(thread));
  thread.block_at_safepoint();
  check_async_exception(thread);
  return pc;
}

Method* select_checked_method(Thread& thread, const Class& caller, const CallInstruction& call, const Class& receiver) {
  const bool is_special = (call.c & CallInstruction::kSpecialBit) != 0;
  if (unsigned index = call.get_interface_index(); index != 0) {
    const Class& interface = *find_resolved_entry<Class>(caller, index);
    if (!receiver.is_subtype_of(&interface)) {
      if (!is_special) throw_missing_interface(thread, receiver, interface);
      throw_java_exception(thread, "IllegalAccessError",
                           std::format("Receiver class {} must be the current class or a subtype of interface {}",
                                       receiver.get_java_name(), interface.get_java_name()));
    }
  }
  return is_special ? call.method : select_method_for_caller(thread, receiver, call.method);
}

// Selects the method, which fills the itable entry, and fills the inline cache if it is empty. Returns null if an
// exception is pending, and otherwise reaches no safepoint.
[[gnu::noinline]] Method* select_and_cache_method(const Instruction* pc, Frame& frame, Thread& thread) {
  frame.pc = pc;
  thread.top_frame = &frame;
  auto& call = pc->cast_to<CallInstruction>();
  const Class& receiver = *get_class_of(frame[call.arguments[0]].get_ref());
  Method* selected = nullptr;
  if (!try_run_action([&] { selected = select_checked_method(thread, *frame.method->holder, call, receiver); }))
    return nullptr;
  std::atomic_ref cached_method(call.cached_method);
  if (Method* expected = nullptr;
      cached_method.load() == expected && cached_method.compare_exchange_strong(expected, selected)) {
    std::atomic_ref(call.cached_class).store(receiver.id, std::memory_order_release);
    // An intrinsic handler is never removed, so it must not depend on a class that may be unloaded.
    const bool allows_intrinsic = receiver.metaspace->is_permanent() && call.get_interface_index() == 0;
    Handler intrinsic = allows_intrinsic ? select_cached_call_intrinsic(call) : nullptr;
    if (intrinsic != nullptr) __atomic_store_n(&call.handler, intrinsic, __ATOMIC_RELEASE);
  }
  return selected;
}

// Makes `callee`, which holds the arguments, the frame of `target`.
[[gnu::always_inline]] inline void link_frame(const Instruction* pc, Frame& frame, Frame& callee, Method* target) {
  frame.pc = pc;
  callee.caller = &frame;
  callee.method = target;
}

[[gnu::noinline]] void select_and_invoke_method(const Instruction* pc, Frame& frame, Thread& thread) {
  Method* target = select_and_cache_method(pc, frame, thread);
  if (target == nullptr) [[gnu::musttail]]
    return unwind_stack(pc, frame, thread);
  const auto& call = pc->cast_to<CallInstruction>();
  Frame& callee = *frame.get_callee_frame(call.b);
  const unsigned slot_count = call.get_slot_count();
  for (unsigned slot = 0; slot < slot_count; ++slot) {
    callee[slot] = frame[slot_count < kVariableSlotCount ? call.arguments[slot] : call.arguments[0] + slot];
  }
  link_frame(pc, frame, callee, target);
  [[gnu::musttail]] return dispatch_instruction(target->entry.load(std::memory_order_acquire), callee, thread);
}

template <unsigned kSlotCount>
[[gnu::always_inline]] inline void copy_arguments(const CallInstruction& call, Frame& frame, Frame& callee) {
  if constexpr (kSlotCount == kVariableSlotCount) {
    for (unsigned slot = 0; slot < call.get_slot_count(); ++slot) callee[slot] = frame[call.arguments[0] + slot];
  } else {
    [&]<unsigned... kSlot>(std::integer_sequence<unsigned, kSlot...>) {
      ((callee[kSlot] = frame[call.arguments[kSlot]]), ...);
    }(std::make_integer_sequence<unsigned, kSlotCount>{});
  }
}

template <Dispatch kDispatch, unsigned kSlotCount>
void execute_invoke(const Instruction* pc, Frame& frame, Thread& thread) {
  auto& call = pc->cast_to<CallInstruction>();
  Frame& callee = *frame.get_callee_frame(call.b);
  if (&callee > thread.stack_limit || thread.is_poll_requested()) [[unlikely]] {
    [[gnu::musttail]] return enter_slow_path<handle_overflow_or_poll>(pc, frame, thread);
  }

  Method* target = call.method;
  if constexpr (kDispatch == Dispatch::kAdapter) {
    if (call.adapter->has_receiver && !frame[call.arguments[0]].get_ref()) [[gnu::musttail]]
      return throw_null_pointer(pc, frame, thread);
    target = call.adapter->method;
    if (call.adapter->appendix != nullptr) callee[call.c] = *call.adapter->appendix;
  } else if constexpr (kDispatch != Dispatch::kStatic) {
    Ref receiver = frame[call.arguments[0]].get_ref();
    if (!receiver) [[gnu::musttail]]
      return throw_null_pointer(pc, frame, thread);
    if constexpr (kDispatch != Dispatch::kSpecial) {
      ClassId id = receiver.get_class_id();
      if (id == std::atomic_ref(call.cached_class).load(std::memory_order_acquire)) [[likely]] {
        target = call.cached_method;
      } else {
        if (kDispatch == Dispatch::kInterface && call.get_interface_index() != 0) [[gnu::musttail]]
          return select_and_invoke_method(pc, frame, thread);
        target = kDispatch == Dispatch::kVirtual ? get_class_of(id)->vtable[target->dispatch_index]
                                                 : try_select_method(*get_class_of(id), target);
        if (target == nullptr || call.cached_method == nullptr) [[gnu::musttail]]
          return select_and_invoke_method(pc, frame, thread);
      }
    }
  }

  const Instruction* entry = target->entry.load(std::memory_order_acquire);
  copy_arguments<kSlotCount>(call, frame, callee);
  link_frame(pc, frame, callee, target);
  [[gnu::musttail]] return dispatch_instruction(entry, callee, thread);
}

template <Dispatch kDispatch>
constexpr auto kCallHandlers = []<unsigned... kSlotCount>(std::integer_sequence<unsigned, kSlotCount...>) {
  return std::array<Handler, kVariableSlotCount + 1>{execute_invoke<kDispatch, kSlotCount>...};
}(std::make_integer_sequence<unsigned, kVariableSlotCount + 1>{});

// A small integer is narrowed to the method's result type.
template <class T>
void return_typed_value(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return return_to_caller(frame, thread, frame[pc->a].get_as<T>());
}

void return_void(const Instruction*, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return dispatch_instruction(frame.caller->pc->get_next<CallInstruction>(), *frame.caller, thread);
}

}  // namespace

Handler select_call_handler(Dispatch dispatch, unsigned argument_slot_count) {
  constexpr std::array kHandlersByDispatch{kCallHandlers<Dispatch::kStatic>, kCallHandlers<Dispatch::kSpecial>,
                                           kCallHandlers<Dispatch::kVirtual>, kCallHandlers<Dispatch::kInterface>,
                                           kCallHandlers<Dispatch::kAdapter>};
  return kHandlersByDispatch[static_cast<int>(dispatch)][std::min(argument_slot_count, kVariableSlotCount)];
}

Handler select_return_handler(Type type) {
  if (type == Type::kVoid) return return_void;
  if (get_stack_type(type) == type) return return_typed_value<std::uint64_t>;
  return dispatch_on_type(type, []<class T>(std::type_identity<T>) -> Handler { return return_typed_value<T>; });
}

void return_constant(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return return_to_caller(frame, thread, pc->c);
}

}  // namespace tessera::vm::handlers
