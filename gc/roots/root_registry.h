// Every source of roots: the mutators, which the host scans, the root tables and the pending references.
#pragma once

#include "gc/host/host.h"
#include "gc/roots/pending_references.h"
#include "gc/roots/root_set.h"
#include "gc/threads/safepoints.h"

namespace tessera::gc {

struct RootRegistry {
  // Call it when objects have moved, with whether slots outside the recent blocks may have changed.
  void update_recent(bool look_at_all) {
    tables.update_dirty_blocks(look_at_all);
    pending_references.partition_by_generation();
  }

  Host& host;
  const Safepoints& safepoints;
  RootSet tables{};
  PendingReferences pending_references{};
};

}  // namespace tessera::gc
