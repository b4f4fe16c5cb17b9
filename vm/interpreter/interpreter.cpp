#include "vm/interpreter/interpreter.h"

#include <algorithm>

#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/translation/translator.h"
#include "vm/runtime/exceptions.h"

namespace tessera::vm {
namespace {

// An entry frame's pc points to this call, so a return into it needs no special case. The last handler returns instead
// of dispatching, which ends the chain of tail calls.
struct EntryCode {
  CallInstruction call;
  Instruction exit_instruction;
};
constinit const EntryCode kEntryCode{{}, {[](const Instruction*, Frame&, Thread&) {}, 0, 0, 0}};

constexpr unsigned kEntrySlotCount = 1;

Frame* get_frame_end(Frame& frame) {
  if (frame.method == nullptr) return frame.get_callee_frame(kCompiledFramesSlotCount);
  const Code* code = find_frame_code(frame);
  return frame.get_callee_frame(code != nullptr ? code->slot_count : frame.method->argument_slot_count + 1);
}

Frame* get_stack_top(Thread& thread) {
  return thread.top_frame != nullptr ? get_frame_end(*thread.top_frame) : thread.stack_base;
}

Frame* push_entry_frame(Thread& thread) {
  Frame* entry = get_stack_top(thread);
  *entry = {thread.top_frame, nullptr, &kEntryCode.call};
  (*entry)[0] = 0;
  return entry;
}

Value pop_entry_frame(Thread& thread, Frame& entry) {
  thread.top_frame = entry.caller;
  return entry[0];
}

void rebuild_frame(Frame& frame, const FrameState& state, bool is_in_call, bool is_throwing) {
  const Code& code = *state.method->code;
  std::fill_n(frame.get_slots(), code.slot_count, Value(0));
  std::ranges::copy(state.locals, frame.get_slots());
  std::ranges::copy(state.stack, frame.get_slots() + code.stack_start);
  if (state.method->flags.is_synchronized()) frame[state.method->max_locals] = state.monitor_object;

  const ResumePoint& point = find_resume_point(*state.method, state.bci);
  // Liveness analysis may have dropped either a local or the operand that is an unmaterialized copy of it.
  for (ResumePoint::Copy copy : point.copies) {
    if (copy.position < state.stack.size() && frame[copy.local].get_as<std::uint64_t>() == 0) {
      frame[copy.local] = state.stack[copy.position];
    }
  }
  frame.pc = code.get_instruction(point.offset);
  if (is_in_call) {
    frame.pc = code.get_instruction(code.find_site(state.bci, Site::kCall)->offset);
  } else if (is_throwing) {
    frame.pc = code.get_instruction(std::prev(std::ranges::upper_bound(code.sites, state.bci, {}, &Site::bci))->offset);
  }
}

}  // namespace

Frame* push_frame(Thread& thread, Method* method) {
  gc::assert_safepoint_allowed();
  if (get_stack_top(thread) > thread.stack_limit || thread.is_native_stack_low()) {
    try_run_action([&] { thread.pending_exception = new_stack_overflow_error(thread); });
    return nullptr;
  }
  Frame* entry = push_entry_frame(thread);
  Frame& frame = *entry->get_callee_frame(kEntrySlotCount);
  frame.caller = entry;
  frame.method = method;
  return &frame;
}

Value run_pushed_frame(Thread& thread, Frame& frame) noexcept {
  Frame& entry = *frame.caller;
  handlers::dispatch_instruction(frame.method->entry.load(std::memory_order_acquire), frame, thread);
  return pop_entry_frame(thread, entry);
}

Value run_method(Thread& thread, Method* method, const Value* slots) {
  Frame* frame = push_frame(thread, method);
  if (frame == nullptr) return 0;
  for (unsigned slot = 0; slot < method->argument_slot_count; ++slot) (*frame)[slot] = slots[slot];
  return run_pushed_frame(thread, *frame);
}

Value resume_in_interpreter(Thread& thread, std::span<const FrameState> states,
                            std::optional<Value> return_value) noexcept {
  Frame* entry = push_entry_frame(thread);
  Frame* frame = entry;
  for (const FrameState& state : states) {
    Frame* callee = frame == entry ? entry->get_callee_frame(kEntrySlotCount) : get_frame_end(*frame);
    callee->caller = std::exchange(frame, callee);
    callee->method = state.method;
    ensure_translated(thread, *state.method);
    rebuild_frame(*frame, state, &state != &states.back() || return_value, static_cast<bool>(thread.pending_exception));
  }
  thread.top_frame = frame;
  if (return_value && !thread.pending_exception) {
    (*frame)[frame->pc->a] = *return_value;
    frame->pc = frame->pc->get_next<CallInstruction>();
  }
  (thread.pending_exception ? handlers::unwind_stack : handlers::dispatch_instruction)(frame->pc, *frame, thread);
  return pop_entry_frame(thread, *entry);
}

}  // namespace tessera::vm
