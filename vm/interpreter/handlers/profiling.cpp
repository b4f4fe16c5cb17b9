// The profiling instructions. They are emitted only when the JIT is enabled.
#include "vm/interpreter/handlers/compiled_entry.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/translated_code/code.h"

namespace tessera::vm::handlers {
namespace {

// On overflow the counter is reset to 2^31, so that it stays large and periodic reports continue.
[[gnu::always_inline]] inline std::uint32_t increment_counter(const Instruction* pc) {
  auto& counter = reinterpret_cast<std::uint32_t&>(pc->cast_to().c);
  if (++counter == 0) [[unlikely]] {
    counter = 1U << 31;
  }
  return counter;
}

const Instruction* report_method_entry(const Instruction* pc, Frame& frame, Thread& thread) {
  jit::report_hot_method(thread, frame, pc->c);
  return frame.method->entry == get_compiled_entry_stub() ? get_compiled_entry_stub() : pc + 1;
}

// Returns whether compiled code ran the rest of the method. Its result is then in the frame's first slot.
[[gnu::noinline]] bool report_loop(const Instruction* pc, Frame& frame, Thread& thread) {
  frame.pc = pc;
  thread.top_frame = &frame;
  std::optional<Value> result = jit::report_hot_loop(thread, frame, find_frame_code(frame)->get_site(pc).bci, pc->c);
  if (result) frame[0] = *result;
  return result.has_value();
}

[[gnu::noinline]] void try_compiled_loop(const Instruction* pc, Frame& frame, Thread& thread) {
  if (report_loop(pc, frame, thread)) [[gnu::musttail]]
    return leave_compiled_code(frame, thread, frame[0]);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

// The translator stores the report period minus one in a and b.
[[gnu::always_inline]] inline bool is_report_due(const Instruction* pc) {
  return (increment_counter(pc) & (std::uint32_t{pc->b} << 16 | pc->a)) == 0;
}

}  // namespace

void count_entry(const Instruction* pc, Frame& frame, Thread& thread) {
  if (is_report_due(pc)) [[gnu::musttail]]
    return enter_slow_path<report_method_entry>(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

void count_block(const Instruction* pc, Frame& frame, Thread& thread) {
  increment_counter(pc);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

void count_loop(const Instruction* pc, Frame& frame, Thread& thread) {
  if (is_report_due(pc)) [[gnu::musttail]]
    return try_compiled_loop(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

void profile_type(const Instruction* pc, Frame& frame, Thread& thread) {
  TypeProfile& profile = pc->cast_to<TypeProfileInstruction>().profile;
  if (Ref object = frame[pc->b].get_ref(); !object) {
    ++profile.null_count;
  } else if (ClassId id = object.get_class_id(); id == profile.classes[0]) [[likely]] {
    ++profile.counts[0];
  } else if (profile.classes[0] == ClassId{}) {
    profile.classes[0] = id;
    profile.counts[0] = 1;
  } else if (id == profile.classes[1] || profile.classes[1] == ClassId{}) {
    profile.classes[1] = id;
    ++profile.counts[1];
  } else {
    ++profile.other_count;
  }
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<TypeProfileInstruction>(), frame, thread);
}

}  // namespace tessera::vm::handlers
