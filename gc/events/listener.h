// The interface through which collector events are observed.
#pragma once

#include "gc/host/memory_usage.h"

namespace tessera::gc {

struct PauseEvent;
struct ConcurrentEvent;

// Called outside the pause, one call at a time, on a thread that counts as stopped and may not be a Java thread.
// A listener must not touch the heap or wait for a mutator.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_pause(const PauseEvent&) {}
  virtual void on_concurrent_phase(const ConcurrentEvent&) {}
  // For each collection that a collector bean counts.
  virtual void on_collection(const CollectionInfo&) {}
  virtual void on_shut_down() {}
};

}  // namespace tessera::gc
