// The list in the heap by which the anchor of an unloadable metaspace keeps objects alive.
#pragma once

#include "vm/runtime/metaspace.h"

namespace tessera::vm {

// May reach a safepoint.
Ref allocate_keep_alive_link(Thread& thread);
// Prepends `link`, which then refers to `object`. Reaches no safepoint.
void link_to_anchor(Thread& thread, const Metaspace& metaspace, Ref link, Ref object);

}  // namespace tessera::vm
