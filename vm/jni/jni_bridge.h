// The JNI entry points that the rest of the VM calls.
#pragma once

#include "gc/host/host.h"
#include "vm/metadata/class.h"

namespace tessera::vm {

// Binds the method's C function if necessary, and calls it in the blocked state. The method's frame is the thread's top
// one and `slots` are its locals; the caller has locked a synchronized method's monitor. Throws JavaThrow.
Value call_jni_method(Thread& thread, Method* method, Value* slots);

// The local references of a stopped thread.
void scan_jni_roots(Thread& thread, gc::RootSink& sink);

}  // namespace tessera::vm
