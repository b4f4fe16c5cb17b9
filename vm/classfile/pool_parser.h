// From a class file's constant_pool table to a ConstantPool (JVMS 4.4). Only its framing is checked.
#pragma once

#include "vm/metadata/arena.h"
#include "vm/metadata/constant_pool.h"

namespace tessera::vm {

// Returns the tag of a Module or Package entry, or 0 if there is none; such entries are left out. Throws BadClassFile.
// The caller must release the symbol of each Utf8 entry of `pool`; after an exception, these are empty.
unsigned parse_constant_pool(ByteReader& reader, unsigned major_version, Arena& arena, ConstantPool& pool);

}  // namespace tessera::vm
