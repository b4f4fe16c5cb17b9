// The type of each local and operand at each bci of a verified method. Reference maps are derived from this analysis
// and not from StackMapTable, which old and generated classes lack.
#pragma once

#include <string>

#include "vm/bytecode/control_flow.h"

namespace tessera::vm {

// What an instruction pops from and pushes onto the operand stack. Not defined for shuffle instructions.
struct StackEffect {
  unsigned popped_slot_count;
  Type pushed_type;  // a computational type, or kVoid if nothing is pushed
};
StackEffect compute_stack_effect(const ConstantPool& pool, const Bytecode& bytecode);

// One character for each slot: a stack Type, or kUnusable. Locals come first, then the operand stack.
struct SlotTypes {
  // Unset, of different types on different paths, a return address, or the second half of a long or double.
  static constexpr char kUnusable = '.';

  std::string slots;

  // Updates the types to the state after `bytecode`.
  void apply_bytecode(const Method& method, const Bytecode& bytecode);
  void apply_bytecode(const Bytecode& bytecode, StackEffect effect);  // not for shuffle instructions
};

SlotTypes compute_entry_types(const Method& method);

// The types at the start of each block.
std::vector<SlotTypes> infer_types(const Method& method, const ControlFlow& flow);

// The types just before the instruction at `bci`, which must be reachable. Analyses the whole method.
SlotTypes infer_types_before(const Method& method, int bci);

}  // namespace tessera::vm
