#include "vm/interpreter/handlers/compiled_entry.h"

#include "vm/interpreter/handlers/dispatch.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {

namespace handlers {
namespace {

void enter_compiled_code(const Instruction*, Frame& frame, Thread& thread) {
  // Skips the invocation counter, which would dispatch back to this stub.
  if (!thread.can_enter_compiled_code()) [[gnu::musttail]]
    return dispatch_instruction(frame.method->code.load()->get_instruction(0) + 1, frame, thread);
  thread.top_frame = &frame;
  [[gnu::musttail]] return leave_compiled_code(frame, thread, jit::run_compiled_code(thread, frame));
}

constexpr Instruction kCompiledEntry{enter_compiled_code, 0, 0, 0};

}  // namespace

void leave_compiled_code(Frame& frame, Thread& thread, Value result) {
  if (!thread.pending_exception) [[gnu::musttail]]
    return return_to_caller(frame, thread, result);
  thread.top_frame = &frame;
  [[gnu::musttail]] return unwind_stack(frame.pc, frame, thread);
}

}  // namespace handlers

const Instruction* get_compiled_entry_stub() { return &handlers::kCompiledEntry; }

}  // namespace tessera::vm
