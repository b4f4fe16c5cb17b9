// Helpers that the reflection natives share. See also vm/runtime/reflection_objects.h.
#pragma once

#include <initializer_list>

#include "vm/metadata/constant_pool.h"

namespace tessera::vm {

class Thread;

// Validates an unverified `index`. Throws IllegalArgumentException unless the entry has one of `tags`.
void require_constant(Thread& thread, const ConstantPool& pool, unsigned index, std::initializer_list<Tag> tags);

}  // namespace tessera::vm
