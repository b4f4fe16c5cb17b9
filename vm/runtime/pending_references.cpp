#include "vm/runtime/pending_references.h"

#include "vm/config/runtime_state.h"
#include "vm/threads/parker.h"

namespace tessera::vm {

namespace {

constinit Event references_pending;

}  // namespace

void signal_pending_references() { references_pending.post_signal(); }

void wait_for_pending_references(Thread& thread) {
  while (!runtime.heap->has_pending_references()) references_pending.wait_for_signal(thread, Deadline::make_infinite());
}

}  // namespace tessera::vm
