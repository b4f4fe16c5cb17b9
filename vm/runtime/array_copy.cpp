// System.arraycopy.

#include <format>

#include "vm/runtime/array_loops.h"
#include "vm/runtime/objects.h"

namespace tessera::vm {
namespace {

std::string get_element_type_name(const Class& array) {
  return array.component->is_primitive() ? std::string(array.component->name) : "object array";
}

void check_array_types(Thread& thread, const Class& from, const Class& to) {
  std::string message;
  if (!from.is_array()) {
    message = std::format("source type {} is not an array", from.get_java_name());
  } else if (!to.is_array()) {
    message = std::format("destination type {} is not an array", to.get_java_name());
  } else if (from.component->type != to.component->type) {
    message = std::format("type mismatch: can not copy {}[] into {}[]", get_element_type_name(from),
                          get_element_type_name(to));
  } else {
    return;
  }
  throw_java_exception(thread, "ArrayStoreException", "arraycopy: " + message);
}

[[noreturn]] void throw_bad_range(Thread& thread, Ref from, std::int64_t from_index, Ref to, std::int64_t to_index,
                                  std::int64_t count) {
  auto format_out_of_bounds = [](std::string_view index_role, std::int64_t index, Ref array) {
    return std::format("{} index {} out of bounds for {}[{}]", index_role, index,
                       get_element_type_name(*get_class_of(array)), array.get_length());
  };
  std::string message = from_index < 0 ? format_out_of_bounds("source", from_index, from)
                        : to_index < 0 ? format_out_of_bounds("destination", to_index, to)
                        : count < 0    ? std::format("length {} is negative", count)
                        : from_index + count > from.get_length()
                            ? format_out_of_bounds("last source", from_index + count, from)
                            : format_out_of_bounds("last destination", to_index + count, to);
  throw_java_exception(thread, "ArrayIndexOutOfBoundsException", "arraycopy: " + message);
}

bool is_in_range(Ref array, std::int32_t index, std::int32_t count) {
  return index >= 0 && count <= array.get_length() - index;
}

void copy_with_store_checks(Thread& thread, Handle from, std::int32_t from_index, Handle to, std::int32_t to_index,
                            std::int32_t count) {
  const Class* source_component = get_class_of(*from)->component;
  const Class* destination_component = get_class_of(*to)->component;
  for (std::int32_t copied_count = 0; copied_count < count; ++copied_count) {
    if (thread.is_poll_requested()) thread.block_at_safepoint();
    Ref element = load_element(thread, *from, from_index + copied_count);
    if (element && !is_instance(element, destination_component)) {
      throw_java_exception(
          thread, "ArrayStoreException",
          destination_component->is_subtype_of(source_component)
              ? std::format("arraycopy: element type mismatch: can not cast one of the elements of {}[] to the "
                            "type of the destination array, {}",
                            source_component->get_java_name(), destination_component->get_java_name())
              : std::format("arraycopy: type mismatch: can not copy {}[] into {}[]", source_component->get_java_name(),
                            destination_component->get_java_name()));
    }
    store_element(thread, to, to_index + copied_count, element);
  }
}

}  // namespace

void copy_array(Thread& thread, Handle from, std::int32_t from_index, Handle to, std::int32_t to_index,
                std::int32_t count) {
  if (array_loops::copy_elements(*from, from_index, *to, to_index, count) != array_loops::kUnhandled) return;
  require_non_null(thread, *from);
  require_non_null(thread, *to);
  check_array_types(thread, *get_class_of(*from), *get_class_of(*to));
  if (count < 0 || !is_in_range(*from, from_index, count) || !is_in_range(*to, to_index, count)) {
    throw_bad_range(thread, *from, from_index, *to, to_index, count);
  }
  if (!get_class_of(*from)->is_subtype_of(get_class_of(*to))) {
    copy_with_store_checks(thread, from, from_index, to, to_index, count);
    return;
  }
  // Copies chunks of kMaxCopiedElements, with a safepoint poll after each.
  bool is_backward = *from == *to && from_index < to_index;
  for (std::int32_t remaining_count = count; remaining_count > 0;) {
    std::int32_t chunk_length = std::min(remaining_count, array_loops::kMaxCopiedElements);
    std::int32_t start = is_backward ? remaining_count - chunk_length : count - remaining_count;
    array_loops::copy_elements(*from, from_index + start, *to, to_index + start, chunk_length);
    remaining_count -= chunk_length;
    if (thread.is_poll_requested()) thread.block_at_safepoint();
  }
}

}  // namespace tessera::vm
