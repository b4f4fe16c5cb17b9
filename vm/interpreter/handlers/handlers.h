// The instruction handlers that the translator and the linker select. The comments give each one's operands.
#pragma once

#include "vm/bytecode/opcodes.h"
#include "vm/translated_code/instruction.h"

namespace tessera::vm::handlers {

using HandlerFunction = std::remove_pointer_t<Handler>;

// arithmetic.cpp
HandlerFunction execute_move;              // a = b
HandlerFunction load_constant;             // a = the 32 bits of c
HandlerFunction load_wide_constant;        // a = constant
HandlerFunction load_root;                 // a = *root
Handler select_arithmetic_handler(Op op);  // a = b op c, or a = op b
// a = b op the immediate c, which is not a zero divisor. Null unless op takes two ints or longs.
Handler select_immediate_handler(Op op);

// branches.cpp. A backward jump polls for a safepoint.
enum class Condition { kEqual, kNotEqual, kLess, kGreaterOrEqual, kGreater, kLessOrEqual };  // in opcode order
enum class Comparison { kInts, kIntAndImmediate, kLongs };  // of a with b; references compare as ints
Handler select_branch_handler(Comparison comparison, Condition condition, bool is_backward);
Handler select_jump_handler(bool is_backward);
HandlerFunction execute_tableswitch;
HandlerFunction execute_lookupswitch;

// fields.cpp. a is the value, b the object and c the offset; a static is in the mirror at `root`.
Handler select_field_handler(const Field& field, bool is_put);

// arrays.cpp. a is the value, b the array and c the index.
Handler select_array_handler(Op op);
HandlerFunction execute_arraylength;

// allocation.cpp
HandlerFunction execute_new;             // a = an object of c bytes, with `header`
HandlerFunction execute_newarray;        // a = an array of b elements of 1 << c bytes, with `header`
HandlerFunction execute_multianewarray;  // a = an array of `type`, from the c lengths that start at b
HandlerFunction finish_object_init;      // registers b for finalization if it needs that

// type_tests.cpp
HandlerFunction execute_checkcast;   // of b
HandlerFunction execute_instanceof;  // a = b instanceof type

// locking.cpp
HandlerFunction execute_monitorenter;  // b
HandlerFunction execute_monitorexit;

// calls.cpp
enum class Dispatch { kStatic, kSpecial, kVirtual, kInterface, kAdapter };
Handler select_call_handler(Dispatch dispatch, unsigned argument_slot_count);
Handler select_return_handler(Type type);  // a
HandlerFunction return_constant;           // c

// unwinding.cpp
HandlerFunction throw_exception;  // b

// linking.cpp
HandlerFunction link_instruction;

// profiling.cpp. c is the counter.
HandlerFunction count_entry;
HandlerFunction count_block;
HandlerFunction count_loop;
HandlerFunction profile_type;  // of b

// tracing.cpp
bool is_traced(const Method& method);  // whether -XX:TraceBytecodes names `method`
HandlerFunction trace_bytecode;        // a: whether to print the method's name first

}  // namespace tessera::vm::handlers
