// The calls from the runtime, linking and the interpreter into the JIT. vm/jit defines them, in driver/no_compiler.cpp
// for a CPU that it does not support. Nothing here throws JavaThrow.
#pragma once

#include <cstdint>
#include <optional>

#include "vm/runtime/stack_walk.h"
#include "vm/threads/frame.h"

namespace tessera::vm::jit {

// Fixed once the options are read. When it is on, the interpreter profiles.
bool is_enabled();

// The interpreter reports a method when its entry block's count is a multiple of get_entry_report_period, and a loop
// when its header's is a multiple of get_loop_report_period. Both are powers of two.
std::uint32_t get_entry_report_period();
std::uint32_t get_loop_report_period();

// `frame` is the thread's top frame, at bci 0 before any monitor is entered. May reach a safepoint. If the method has
// compiled code on return, the interpreter enters it immediately.
void report_hot_method(Thread& thread, Frame& frame, std::uint32_t invocation_count);

// `frame` is the top frame, at the loop header `bci`; all its locals and operands are in their slots. If there is OSR
// code for this loop, it runs the method to completion as run_compiled_code does, and releases a synchronized method's
// monitor.
std::optional<Value> report_hot_loop(Thread& thread, Frame& frame, int bci, std::uint32_t iteration_count);

// `frame` is the top frame, just pushed, with the arguments in its slots. The JIT turns it into the entry frame of
// compiled frames (see Frame), and returns the result or leaves an exception pending. The interpreter then pops it.
Value run_compiled_code(Thread& thread, Frame& frame);

// Both visit the compiled frames of the entry frame `frame`, newest first. The first returns false if `visit` did.
bool walk_compiled_frames(Frame& frame, FrameVisitor visit);
void scan_compiled_frames(Frame& frame, gc::RootSink& sink);
// Those frames may have values that are in no slot: constants and scalar-replaced objects. Visits the classes that
// these values keep loaded.
void visit_classes_of_virtual_values(Frame& frame, FunctionRef<void(const Class&)> visit);

// `type` has been defined and is not yet published. May reach a safepoint.
void notify_class_defined(Thread& thread, Class* type);

}  // namespace tessera::vm::jit
