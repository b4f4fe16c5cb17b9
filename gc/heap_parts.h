// The services that a collector's constructor receives. It holds no algorithm: those are in higher layers, and each
// takes only the services that it uses. The host gets only the Heap facade.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>

#include "gc/allocate/pager.h"
#include "gc/collector.h"
#include "gc/host/host.h"
#include "gc/threads/safepoints.h"
#include "gc/tracing_services.h"

namespace tessera::gc {

// One safepoint, and the pauses within it.
struct SafepointRecord {
  Mutator& requester;
  base::Nanos requested = 0;
  base::Nanos stopped = 0;
  std::deque<PauseEvent> pauses{};
};

struct HeapParts : TracingServices {
  HeapParts(Host& host, const CollectorDescription& description);

  void attach_thread(Mutator& self, ThreadRole role);
  void detach_thread(Mutator& self);

  Host& host;
  const CollectorDescription& description;
  Safepoints safepoints;
  Pager pager{regions, workers};
  std::unique_ptr<Collector> collector;

  SafepointRecord* safepoint_scope = nullptr;       // while the world is stopped
  std::atomic<std::uint64_t> collection_count = 0;  // collections that empty eden
};

}  // namespace tessera::gc
