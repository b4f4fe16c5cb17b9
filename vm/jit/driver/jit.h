// What the layers above the JIT call; those below it use runtime/compiler_upcalls.h. Nothing here throws JavaThrow.
#pragma once

#include "vm/jit/code/statistics.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/threads/handles.h"

namespace tessera::vm::jit {

// After the heap and the main thread exist, before any Java code runs.
void start_compiler(Thread& thread);

// A CallSite's target has just been changed. May reach a safepoint.
void notify_call_site_changed(Thread& thread, Handle call_site);
// In a pause, before the metadata of these classes is freed.
void notify_classes_unloading(std::span<Class* const> classes);
// In a pause, before the ids of unloaded classes are used again.
void clear_subtype_cache();

// For a running thread.
Statistics get_statistics();

// From the handler of SIGSEGV and SIGBUS, with its ucontext_t. Returns true if compiled code has a trap for the fault
// and the context now resumes there.
bool handle_fault(void* context);

}  // namespace tessera::vm::jit
