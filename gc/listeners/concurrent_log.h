// The GC log's lines for concurrent cycles.
#pragma once

#include <memory>

#include "gc/collector.h"
#include "gc/events/listener.h"

namespace tessera::gc {

// It must receive each event before the listener that logs the pauses.
std::unique_ptr<Listener> make_concurrent_log(const CollectorDescription& description);

}  // namespace tessera::gc
