// Publishes a constant pool's resolved entries: the result of the first thread to finish applies to all threads.
//
// An entry holds a Class*, Field* or Method*, or the root slot of an object. With the low bit set it holds the root
// slot of the recorded error that resolving it throws.
#pragma once

#include "vm/metadata/class.h"
#include "vm/support/function_ref.h"

namespace tessera::vm {

// Returns the entry's value, calling `resolve` if it has none yet.
void* resolve_entry(Thread& thread, Class* referrer, unsigned index, FunctionRef<void*()> resolve);

}  // namespace tessera::vm
