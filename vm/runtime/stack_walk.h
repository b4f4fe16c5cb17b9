// The stack walker for interpreted, native and compiled frames. The walked thread is the current one, is stopped, or is
// the target of a handshake.
#pragma once

#include "gc/host/host.h"
#include "vm/metadata/class.h"
#include "vm/support/function_ref.h"

namespace tessera::vm {

struct JavaFrame {
  Method* method;
  int bci;  // 0 in a native method
};

// Returns false to end the walk.
using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;

// Newest first. The visitor may allocate or call Java only on its own thread's stack.
void walk_stack(Thread& thread, FrameVisitor visit);

void scan_stack_roots(Thread& thread, gc::RootSink& sink);

// Left out of stack traces: @Hidden methods and all methods of hidden classes.
inline bool is_hidden_frame(const Method& method) { return method.is_hidden || method.holder->is_hidden; }

// Skipped in the search for a caller: Method.invoke, its accessors and lambda forms.
bool is_reflection_frame(const Method& method);

}  // namespace tessera::vm
