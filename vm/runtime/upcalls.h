// The calls from a lower layer of the VM into a higher one, except those into the JIT (compiler_upcalls.h).
//
// A JVM is recursive: throwing an exception loads a class, and loading a class runs Java code. These functions are
// that recursion. The linker binds them, so an upcall is a direct call.
#pragma once

#include <string_view>

#include "vm/metadata/class.h"

namespace tessera::vm {

// ---- Defined in vm/linking: the runtime instantiates classes of the library and calls their methods. ----

// `name` is in internal form, or an array descriptor. Returns null if the boot loader has no such class, and propagates
// another loader's ClassNotFoundException.
Class* try_load_class(Thread& thread, Loader& loader, std::string_view name);
// Throws NoClassDefFoundError instead.
Class* load_class(Thread& thread, Loader& loader, std::string_view name);

// Defines the array class at first use.
Class* get_or_create_array_class(Thread& thread, Class* component);

// Returns when the class is initialized, or is being initialized by this thread.
void run_initialization(Thread& thread, Class* type);

inline void initialize_class(Thread& thread, Class* type) {
  if (!type->is_initialized()) run_initialization(thread, type);
}

// The method that a call of `resolved` runs on `receiver` (JVMS 5.4.6). Throws the specified error:
// IncompatibleClassChangeError, AbstractMethodError or IllegalAccessError.
Method* select_method(Thread& thread, const Class& receiver, Method* resolved);

// ---- Defined in vm/jni. ----

// Called when the thread ends.
void release_jni_environment(Thread& thread);

// ---- Defined in vm/interpreter. ----

// Runs any method, through its `entry`, above the thread's top frame. `slots` are laid out as its locals are, and are
// copied before any safepoint. An exception is left pending on the thread.
Value run_method(Thread& thread, Method* method, const Value* slots);

// The `entry` that runs a method without the JIT: its translated code, or the stub for its kind.
const Instruction* get_interpreted_entry(const Method& method);

// ---- Defined in vm/services. ----

// Called before the VM throws OutOfMemoryError for the heap or the metaspace, to apply HeapDumpOnOutOfMemoryError and
// the related flags. The heap may be full.
void report_out_of_memory(Thread& thread, std::string_view message);

}  // namespace tessera::vm
