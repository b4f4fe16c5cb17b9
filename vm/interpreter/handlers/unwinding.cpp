// Slow paths, and the search for an exception's handler.
#include <algorithm>

#include "vm/concurrency/monitors.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/exceptions.h"
#include "vm/translated_code/code.h"

namespace tessera::vm::handlers {
namespace {

const Instruction* raise_null_pointer(const Instruction*, Frame&, Thread& thread) {
  return raise_exception(thread, new_throwable(thread, "NullPointerException"));
}

const Instruction* block_at_safepoint(const Instruction* pc, Frame&, Thread& thread) {
  thread.block_at_safepoint();
  check_async_exception(thread);
  return pc;
}

// The handler of `exception` in the top frame, or null. If a catch class fails to load, that error replaces
// `exception`.
const Instruction* find_handler(Thread& thread, Frame& frame, const Code& code, Local& exception) {
  std::size_t offset = code.get_offset(frame.pc);
  for (const CatchRange& range : code.catches) {
    if (offset < range.start_offset || offset >= range.end_offset) continue;
    if (range.catch_class_index == 0) return code.get_instruction(range.handler_offset);
    Class* catch_class = nullptr;
    if (!try_run_action([&] { catch_class = resolve_class(thread, frame.method->holder, range.catch_class_index); })) {
      exception.set_value(thread.take_exception());
    } else if (is_instance(*exception, catch_class)) {
      return code.get_instruction(range.handler_offset);
    }
  }
  return nullptr;
}

// The collectors skipped these slots while the callee ran, so they may be stale.
void clear_arguments(Frame& frame, const Code& code) {
  const Site& site = code.get_site(frame.pc);
  if (site.kind == Site::kCall) std::fill_n(frame.get_slots() + site.arguments_start, frame.pc->c, Value(0));
}

// Pops frames up to one that catches the pending exception or to an entry frame, and sets that frame's pc.
[[gnu::noinline]] Frame& pop_to_handler(Thread& thread) {
  Local exception(thread, thread.take_exception());
  for (;; thread.top_frame = thread.top_frame->caller) {
    Frame& frame = *thread.top_frame;
    if (frame.method == nullptr && frame.pc != &kCompiledFrames) {
      thread.pending_exception = *exception;
      frame.pc = frame.pc->get_next<CallInstruction>();
      return frame;
    }
    const Code* code = frame.method != nullptr ? find_frame_code(frame) : nullptr;
    if (code == nullptr) continue;
    if (!code->catches.empty()) {
      clear_arguments(frame, *code);
      // Polls, because a loop may consist only of a throw and its handler.
      if (thread.is_poll_requested()) {
        thread.block_at_safepoint();
        if (const Ref async_exception = thread.take_async_exception()) exception.set_value(async_exception);
      }
      if (const Instruction* handler = find_handler(thread, frame, *code, exception)) {
        frame[code->stack_start] = *exception;
        frame.pc = handler;
        return frame;
      }
    }
    if (frame.method->flags.is_synchronized() && code->get_offset(frame.pc) >= code->body_offset) {
      release_monitor(thread, frame[frame.method->max_locals].get_ref());
    }
  }
}

}  // namespace

const Instruction* run_slow_path(const Instruction* pc, Frame& frame, Thread& thread, SlowPath path) {
  frame.pc = pc;
  thread.top_frame = &frame;
  const Instruction* next_pc = nullptr;
  try_run_action([&] { next_pc = path(pc, frame, thread); });
  return next_pc;
}

void unwind_stack(const Instruction*, Frame&, Thread& thread) {
  Frame& handler_frame = pop_to_handler(thread);
  [[gnu::musttail]] return dispatch_instruction(handler_frame.pc, handler_frame, thread);
}

void throw_null_pointer(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return enter_slow_path<raise_null_pointer>(pc, frame, thread);
}

void poll_and_retry(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return enter_slow_path<block_at_safepoint>(pc, frame, thread);
}

void throw_exception(const Instruction* pc, Frame& frame, Thread& thread) {
  Ref exception = frame[pc->b].get_ref();
  if (!exception) [[gnu::musttail]]
    return throw_null_pointer(pc, frame, thread);
  frame.pc = pc;
  thread.top_frame = &frame;
  thread.pending_exception = exception;
  [[gnu::musttail]] return unwind_stack(pc, frame, thread);
}

}  // namespace tessera::vm::handlers
