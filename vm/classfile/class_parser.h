// Parses a class file into a Class whose supertypes are not yet loaded (JVMS 4.8, 5.3.5).
#pragma once

#include <vector>

#include "vm/metadata/arena.h"
#include "vm/metadata/class.h"

namespace tessera::vm {

struct ParseOptions {
  bool should_check_format;  // false for the JDK's own classes
  bool has_vm_annotations;   // @Hidden, @Stable and the other VM annotations are honored
  bool is_boot;              // the VM may inject fields
  bool is_preview_allowed;
};

struct ParsedClass {
  Class* type;
  std::string_view super_name;  // empty for Object
  std::vector<std::string_view> interface_names;
};

// The result is allocated in `arena`, which also owns its references to symbols, and does not point into `bytes`.
// Throws BadClassFile.
ParsedClass parse_class_file(Arena& arena, Bytes bytes, ParseOptions options);

// Derives the argument and result types and the signature hash from a method's flags, name and descriptor.
void compute_signature_info(Method& method);

}  // namespace tessera::vm
