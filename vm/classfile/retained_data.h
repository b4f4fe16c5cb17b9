// Copies the parts of a class file that a loaded class needs: bytecode, line numbers and the retained attributes.
#pragma once

#include <cstddef>
#include <span>

#include "vm/metadata/arena.h"
#include "vm/metadata/class.h"

namespace tessera::vm {

struct RetentionOptions {
  std::size_t file_bytes;
  bool has_stack_maps;  // false for a class that is never verified
  bool has_inner_classes;
};

// Afterwards nothing in `type` points into the class file. `field_attributes` has an element for each declared field,
// and is overwritten.
void copy_retained_data(Arena& arena, Class& type, std::span<Attributes> field_attributes, RetentionOptions options);

}  // namespace tessera::vm
