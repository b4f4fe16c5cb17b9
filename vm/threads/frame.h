// One activation on a thread's Java stack.
//
//   | caller | method | pc | locals ... | monitor, if synchronized | operand stack ... |  the callee's frame follows
//
// A caller copies the arguments into the callee's first locals. Native methods get a frame too. Two kinds of frame have
// no method: an entry frame, which C++ pushes below the method that it calls, and the marker frame that represents a
// sequence of compiled frames on the native stack. Their pc distinguishes them.
#pragma once

#include "vm/metadata/types.h"

namespace tessera::vm {

struct Instruction;
struct Method;

struct Frame {
  Frame* caller;
  Method* method;
  // The program counter. While the frame runs it is in a register, and is saved here before anything that may reach a
  // safepoint, throw or call.
  const Instruction* pc;

  Value* get_slots() { return reinterpret_cast<Value*>(this + 1); }
  Value& operator[](unsigned slot) { return get_slots()[slot]; }
  // The address of a callee's frame when `used_slot_count` slots of this frame are in use.
  Frame* get_callee_frame(unsigned used_slot_count) { return reinterpret_cast<Frame*>(get_slots() + used_slot_count); }
};

}  // namespace tessera::vm
