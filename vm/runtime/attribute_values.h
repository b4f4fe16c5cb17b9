// Class-file attributes, as the Java objects that reflection returns.
#pragma once

#include <vector>

#include "vm/runtime/string_table.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {

inline constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
inline constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// A byte[] of the attribute's contents, or null if it is absent.
inline Ref copy_attribute_bytes(Thread& thread, const Class& holder, Attributes attributes, std::string_view name) {
  std::optional<Bytes> contents = attributes.find_attribute(holder.pool, name);
  return contents ? new_byte_array(thread, *contents) : Ref{};
}

// The Signature attribute's string, or null.
inline Ref get_generic_signature(Thread& thread, const Class& holder, Attributes attributes) {
  std::optional<Bytes> contents = attributes.find_attribute(holder.pool, "Signature");
  return contents ? intern_java_string(thread, holder.pool.get_utf8(read_u2(contents->data()))) : Ref{};
}

// Parses an attribute that is a count followed by constant pool indices; empty if the attribute is absent.
inline std::vector<unsigned> parse_index_list(std::optional<Bytes> contents) {
  std::vector<unsigned> indices;
  for (std::size_t offset = 2; contents && offset < contents->size(); offset += 2)
    indices.push_back(read_u2(&(*contents)[offset]));
  return indices;
}

// A Class[]. The caller keeps the classes loaded.
inline Ref new_class_array(Thread& thread, std::span<Class* const> classes) {
  return build_array(thread, class_class.get_class(thread), classes.size(),
                     [&](std::size_t index) { return classes[index]->get_mirror(); });
}

}  // namespace tessera::vm
