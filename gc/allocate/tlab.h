// The thread-local allocation buffer of a mutator.
#pragma once

#include "gc/object/class_ids.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

// Writes a filler over the unused part of the mutator's TLAB and resets the TLAB to empty.
inline void retire_tlab(Mutator& mutator) {
  write_filler({mutator.tlab_top, mutator.tlab_end});
  mutator.acquired_bytes -= mutator.tlab_end - mutator.tlab_top;
  mutator.tlab_top = mutator.tlab_end = nullptr;
}

}  // namespace tessera::gc
