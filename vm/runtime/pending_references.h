// Wakes the Reference Handler thread when a collection has discovered references.
#pragma once

#include "vm/threads/thread.h"

namespace tessera::vm {

// For any thread.
void signal_pending_references();

// For the Reference Handler thread: returns once the heap has references for it to enqueue.
void wait_for_pending_references(Thread& thread);

}  // namespace tessera::vm
