// Object and array allocation. The fast paths bump-allocate from the thread's TLAB, which is already zeroed.
#include <vector>

#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::handlers {
namespace {

const Instruction* allocate_instance_slow_path(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = allocate_object(thread, pc->cast_to<WideInstruction>().header, pc->c, 0);
  return pc->get_next<WideInstruction>();
}

const Instruction* allocate_array_slow_path(const Instruction* pc, Frame& frame, Thread& thread) {
  gc::Header header = pc->cast_to<WideInstruction>().header;
  frame[pc->a] = vm::new_array(thread, get_class_of(header.get_class_id()), frame[pc->b].get_as<std::int32_t>(),
                               header.get_allocation_site());
  return pc->get_next<WideInstruction>();
}

const Instruction* allocate_multi_array_slow_path(const Instruction* pc, Frame& frame, Thread& thread) {
  std::vector<std::int32_t> lengths(pc->c);
  for (int dimension = 0; dimension < pc->c; ++dimension) {
    lengths[dimension] = frame[pc->b + dimension].get_as<std::int32_t>();
  }
  frame[pc->a] = vm::new_multi_array(thread, pc->cast_to<WideInstruction>().type, lengths);
  return pc->get_next<WideInstruction>();
}

const Instruction* register_for_finalization(const Instruction* pc, Frame& frame, Thread& thread) {
  register_finalizer(thread, Handle(frame[pc->b].get_ref_slot()));
  return pc + 1;
}

}  // namespace

void execute_new(const Instruction* pc, Frame& frame, Thread& thread) {
  std::byte* memory = thread.try_allocate(pc->c);
  if (memory == nullptr) [[gnu::musttail]]
    return enter_slow_path<allocate_instance_slow_path>(pc, frame, thread);
  *reinterpret_cast<gc::Header*>(memory) = pc->cast_to<WideInstruction>().header;
  frame[pc->a] = Ref::at(memory);
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<WideInstruction>(), frame, thread);
}

void execute_newarray(const Instruction* pc, Frame& frame, Thread& thread) {
  // Read as unsigned, a negative length exceeds every TLAB.
  auto length = frame[pc->b].get_as<std::uint32_t>();
  std::byte* memory = thread.try_allocate(gc::compute_array_bytes(length, pc->c));
  if (memory == nullptr) [[gnu::musttail]]
    return enter_slow_path<allocate_array_slow_path>(pc, frame, thread);
  *reinterpret_cast<gc::Header*>(memory) = pc->cast_to<WideInstruction>().header;
  *reinterpret_cast<std::uint32_t*>(memory + gc::kLengthOffset) = length;
  frame[pc->a] = Ref::at(memory);
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<WideInstruction>(), frame, thread);
}

void execute_multianewarray(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return enter_slow_path<allocate_multi_array_slow_path>(pc, frame, thread);
}

void finish_object_init(const Instruction* pc, Frame& frame, Thread& thread) {
  if (get_class_of(frame[pc->b].get_ref())->has_finalizer) [[gnu::musttail]]
    return enter_slow_path<register_for_finalization>(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

}  // namespace tessera::vm::handlers
