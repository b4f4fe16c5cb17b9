// The memory pools and their managers, as java.lang.management shows them.
#pragma once

#include "gc/host/memory_usage.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {

// Pool numbers: the collector's pools, then Metaspace, CodeCache and Translated Code.
unsigned get_memory_pool_count();

gc::PoolStatus get_memory_pool_status(unsigned pool);
Ref new_memory_usage(Thread& thread, const gc::MemoryUsage& usage);

// The bean of a collector, and the index of a pool's or collector's bean.
Ref get_collector_bean(Thread& thread, gc::Bean collector);
unsigned get_pool_index(Ref bean);
gc::Bean get_collector_index(Ref bean);

Ref new_gc_info(Thread& thread, Handle builder, const gc::CollectionInfo& collection);

// Once, at boot, for the notifications.
void register_collection_listener();

}  // namespace tessera::vm
