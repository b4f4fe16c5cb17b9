// The entries of methods that have no translated code to run. Each finds its frame pushed, holding the arguments.
#include "vm/binding/native.h"
#include "vm/concurrency/monitors.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/interpreter.h"
#include "vm/interpreter/translation/translator.h"
#include "vm/jni/jni_bridge.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/initialization.h"
#include "vm/linking/member_names.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {
namespace handlers {
namespace {

const Instruction* translate_on_first_call(const Instruction* pc, Frame& frame, Thread& thread) {
  link_class(thread, frame.method->holder);
  const Instruction* start = ensure_translated(thread, *frame.method).get_instruction(0);
  frame.method->entry.compare_exchange_strong(pc, start);
  return start;
}

const Instruction* throw_abstract_method_error(const Instruction*, Frame& frame, Thread& thread) {
  throw_abstract_method(thread, *get_class_of(frame[0].get_ref()), *frame.method);
}

void return_first_slot(const Instruction*, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return return_to_caller(frame, thread, frame[0]);
}

constexpr Instruction kReturnFirstSlot{return_first_slot, 0, 0, 0};

const Instruction* run_builtin(const Instruction*, Frame& frame, Thread& thread) {
  frame[0] = frame.method->builtin->invoke(thread, frame.get_slots());
  return &kReturnFirstSlot;
}

void run_leaf_builtin(const Instruction*, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return return_to_caller(frame, thread, frame.method->builtin->invoke(thread, frame.get_slots()));
}

const Instruction* run_jni_method(const Instruction*, Frame& frame, Thread& thread) {
  Method* method = frame.method;
  // Not the receiver's slot, which the native method may clear with DeleteLocalRef.
  Local lock(thread);
  if (method->flags.is_synchronized())
    lock.set_value(method->is_static() ? method->holder->get_mirror() : frame[0].get_ref());
  Value result;
  {
    MonitorScope monitor(thread, lock);
    result = call_jni_method(thread, method, frame.get_slots());
  }
  frame[0] = result;
  return &kReturnFirstSlot;
}

// The method handle intrinsics reuse their frame for `target`.
[[gnu::always_inline]] inline void tail_call_method(Method* target, Frame& frame, Thread& thread) {
  frame.method = target;
  [[gnu::musttail]] return dispatch_instruction(target->entry.load(std::memory_order_acquire), frame, thread);
}

Method* get_trailing_member(Frame& frame) {
  return member_method.get_value(frame[frame.method->argument_slot_count - 1].get_ref());
}

void invoke_basic(const Instruction*, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return tail_call_method(get_handle_entry(frame[0].get_ref()), frame, thread);
}

const Instruction* select_target(const Instruction*, Frame& frame, Thread& thread) {
  frame.method = select_method_for_caller(thread, *get_class_of(frame[0].get_ref()), get_trailing_member(frame));
  return frame.method->entry.load(std::memory_order_acquire);
}

template <HandleIntrinsic kIntrinsic>
void link_to_target(const Instruction* pc, Frame& frame, Thread& thread) {
  Method* target = get_trailing_member(frame);
  if (kIntrinsic != HandleIntrinsic::kLinkToStatic && !frame[0].get_ref()) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  if (kIntrinsic == HandleIntrinsic::kLinkToVirtual)
    target = try_select_method(*get_class_of(frame[0].get_ref()), target);
  if (target == nullptr) [[gnu::musttail]]
    return enter_slow_path<select_target>(pc, frame, thread);
  [[gnu::musttail]] return tail_call_method(target, frame, thread);
}

template <Handler kHandler>
constexpr Instruction kStub{kHandler, 0, 0, 0};

}  // namespace

}  // namespace handlers

const Instruction* get_interpreted_entry(const Method& method) {
  using namespace handlers;
  switch (method.handle_intrinsic) {
    case HandleIntrinsic::kNone: break;
    case HandleIntrinsic::kInvokeBasic: return &kStub<invoke_basic>;
    case HandleIntrinsic::kLinkToStatic: return &kStub<link_to_target<HandleIntrinsic::kLinkToStatic>>;
    case HandleIntrinsic::kLinkToSpecial: return &kStub<link_to_target<HandleIntrinsic::kLinkToSpecial>>;
    case HandleIntrinsic::kLinkToVirtual:
    case HandleIntrinsic::kLinkToInterface: return &kStub<link_to_target<HandleIntrinsic::kLinkToVirtual>>;
  }
  if (method.builtin != nullptr)
    return method.builtin->is_leaf ? &kStub<run_leaf_builtin> : &kStub<enter_slow_path<run_builtin>>;
  if (method.flags.is_native()) return &kStub<enter_slow_path<run_jni_method>>;
  if (method.flags.is_abstract()) return &kStub<enter_slow_path<throw_abstract_method_error>>;
  const Code* code = method.code.load(std::memory_order_acquire);
  return code != nullptr ? code->get_instruction(0) : &kStub<enter_slow_path<translate_on_first_call>>;
}

}  // namespace tessera::vm
