// The GC log's lines for the start, the pauses and the exit.
#pragma once

#include <memory>

#include "gc/collector.h"
#include "gc/events/reporter.h"

namespace tessera::gc {

std::unique_ptr<Listener> make_text_log(const CollectorDescription& description, Block heap, Reporter& reporter,
                                        Host& host);

}  // namespace tessera::gc
