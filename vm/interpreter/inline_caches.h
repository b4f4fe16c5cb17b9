// Inline caches and type profiles hold class ids, which outlive their classes and are eventually reused.
#pragma once

#include "vm/metadata/types.h"

namespace tessera::vm {

// Called in a pause, when the class is unloaded.
void record_dead_class_id(ClassId id);

// Called in a pause, before dead ids are reused: removes them from every instruction.
void purge_dead_class_ids();

}  // namespace tessera::vm
