// Field offsets, and the object layout that is registered with the collectors.
#pragma once

#include "vm/metadata/class.h"

namespace tessera::vm {

// Lays out the fields after the superclass's. Sets their offsets, fields_end_offset and instance_bytes.
void lay_out_instance_fields(Class& type);

struct StaticsLayout {
  std::uint32_t ref_count;
  std::uint32_t word_count;
};
// Lays out the fields from `start_offset` in the mirror, references first.
StaticsLayout lay_out_static_fields(Class& type, std::uint32_t start_offset);

// Assigns the id of a class or array class. Returns false if the ids are exhausted.
bool register_class_layout(Class& type);

}  // namespace tessera::vm
