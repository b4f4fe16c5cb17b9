// The errors of failed resolution (JVMS 5.4.3) and initialization (JVMS 5.5), recorded so that each later attempt
// throws a new, equivalent error.
//
// A record is a heap object in a root slot that lasts as long as the failing class. It never refers to the original
// throwable, whose backtrace would retain the class loaders of all the methods that were on the stack.
#pragma once

#include "vm/metadata/class.h"
#include "vm/threads/handles.h"

namespace tessera::vm {

// Records the class and message of the pending LinkageError and of its cause, and leaves the error pending.
// Rethrows any other pending exception.
const Ref* record_resolution_error(Thread& thread, Class& referrer);
[[noreturn]] void throw_resolution_error(Thread& thread, const Ref* record);

// Records a summary and the stack trace of `exception`, as far as the heap and the stack allow. Does not throw.
void record_initialization_error(Thread& thread, Class& type, Handle exception);
[[noreturn]] void throw_initialization_error(Thread& thread, const Class& type);

}  // namespace tessera::vm
