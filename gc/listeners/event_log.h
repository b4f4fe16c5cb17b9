// Writes events to the file of -XX:EventLog. docs/event-log.md specifies the format.
#pragma once

#include <memory>

#include "gc/collector.h"
#include "gc/events/reporter.h"

namespace tessera::gc {

// Throws FlagError.
std::unique_ptr<Listener> make_event_log(const CollectorDescription& description, const Collector& collector,
                                         Reporter& reporter);

}  // namespace tessera::gc
