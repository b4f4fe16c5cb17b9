// java.lang.reflect.Array.

#include <format>

#include "vm/binding/native.h"
#include "vm/linking/loading.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/objects.h"

namespace tessera::vm {
namespace {

[[noreturn]] void throw_type_mismatch(Thread& thread) {
  throw_java_exception(thread, "IllegalArgumentException", "argument type mismatch");
}

const Class& get_checked_component(Thread& thread, Ref array) {
  require_non_null(thread, array);
  if (!get_class_of(array)->is_array())
    throw_java_exception(thread, "IllegalArgumentException", "Argument is not an array");
  return *get_class_of(array)->component;
}

Type get_primitive_component(Thread& thread, Ref array) {
  Type type = get_checked_component(thread, array).type;
  if (type == Type::kRef)
    throw_java_exception(thread, "IllegalArgumentException", "Argument is not an array of primitive type");
  return type;
}

std::size_t get_checked_element_offset(Thread& thread, Ref array, Type type, std::int32_t index) {
  if (index < 0 || index >= array.get_length()) throw_java_exception(thread, "ArrayIndexOutOfBoundsException");
  return gc::kArrayBase + (static_cast<std::size_t>(index) << get_size_shift(type));
}

void store_widened(Thread& thread, Ref array, Type type, std::int32_t index, UnboxedValue value) {
  std::size_t offset = get_checked_element_offset(thread, array, type, index);
  std::optional<Value> widened = widen_value(value, type);
  if (!widened) throw_type_mismatch(thread);
  store_value(thread, array, offset, type, *widened);
}

std::int32_t get_array_length(Thread& thread, Ref array) {
  get_checked_component(thread, array);
  return array.get_length();
}

Ref get_boxed_element(Thread& thread, Ref array, std::int32_t index) {
  Type type = get_checked_component(thread, array).type;
  return box_value(thread, type,
                   load_value(thread, array, get_checked_element_offset(thread, array, type, index), type));
}

template <class T, Type kType>
T get_primitive(Thread& thread, Ref array, std::int32_t index) {
  Type type = get_primitive_component(thread, array);
  Value element = load_value(thread, array, get_checked_element_offset(thread, array, type, index), type);
  std::optional<Value> widened = widen_value({type, element}, kType);
  if (!widened) throw_type_mismatch(thread);
  return widened->get_as<T>();
}

void set_boxed_element(Thread& thread, Handle array, std::int32_t index, Ref value) {
  const Class& component = get_checked_component(thread, *array);
  if (component.is_primitive()) {
    if (!value) throw_java_exception(thread, "IllegalArgumentException");
    std::optional<UnboxedValue> unboxed = unbox_object(thread, value);
    if (!unboxed) throw_type_mismatch(thread);
    return store_widened(thread, *array, component.type, index, *unboxed);
  }
  get_checked_element_offset(thread, *array, Type::kRef, index);
  if (value && !is_instance(value, &component)) {
    throw_java_exception(thread, "IllegalArgumentException", "array element type mismatch");
  }
  store_element(thread, array, index, value);
}

template <class T, Type kType>
void set_primitive(Thread& thread, Ref array, std::int32_t index, T value) {
  store_widened(thread, array, get_primitive_component(thread, array), index, {kType, value});
}

Ref new_array_with_lengths(Thread& thread, Class* component, std::span<const std::int32_t> lengths) {
  if (component == nullptr) throw_java_exception(thread, "NullPointerException");
  for (std::int32_t length : lengths) {
    if (length < 0) throw_java_exception(thread, "NegativeArraySizeException", std::format("{}", length));
  }
  if (component->type == Type::kVoid || component->name.find_first_not_of('[') + lengths.size() > kMaxDimensions) {
    throw_java_exception(thread, "IllegalArgumentException");
  }
  Class* array_class = component;
  for (std::size_t remaining_count = lengths.size(); remaining_count > 0; --remaining_count)
    array_class = get_or_create_array_class(thread, array_class);
  return lengths.size() == 1 ? new_array(thread, array_class, lengths[0])
                             : new_multi_array(thread, array_class, lengths);
}

Ref new_array_with_length(Thread& thread, Class* component, std::int32_t length) {
  return new_array_with_lengths(thread, component, {&length, 1});
}

Ref new_array_with_dimensions(Thread& thread, Class* component, Ref dimensions) {
  require_non_null(thread, dimensions);
  std::size_t dimension_count = dimensions.get_length();
  if (dimension_count == 0 || dimension_count > kMaxDimensions) {
    throw_java_exception(thread, "IllegalArgumentException", "Wrong number of dimensions");
  }
  const auto* lengths = dimensions.get_elements<std::int32_t>();
  return new_array_with_lengths(thread, component, std::vector(lengths, lengths + dimension_count));
}

const NativeTable kArrayNatives{"java/lang/reflect/Array",
                                {
                                    make_native<get_array_length>("getLength"),
                                    make_native<get_boxed_element>("get"),
                                    make_native<get_primitive<bool, Type::kBoolean>>("getBoolean"),
                                    make_native<get_primitive<std::int8_t, Type::kByte>>("getByte"),
                                    make_native<get_primitive<std::uint16_t, Type::kChar>>("getChar"),
                                    make_native<get_primitive<std::int16_t, Type::kShort>>("getShort"),
                                    make_native<get_primitive<std::int32_t, Type::kInt>>("getInt"),
                                    make_native<get_primitive<std::int64_t, Type::kLong>>("getLong"),
                                    make_native<get_primitive<float, Type::kFloat>>("getFloat"),
                                    make_native<get_primitive<double, Type::kDouble>>("getDouble"),
                                    make_native<set_boxed_element>("set"),
                                    make_native<set_primitive<bool, Type::kBoolean>>("setBoolean"),
                                    make_native<set_primitive<std::int8_t, Type::kByte>>("setByte"),
                                    make_native<set_primitive<std::uint16_t, Type::kChar>>("setChar"),
                                    make_native<set_primitive<std::int16_t, Type::kShort>>("setShort"),
                                    make_native<set_primitive<std::int32_t, Type::kInt>>("setInt"),
                                    make_native<set_primitive<std::int64_t, Type::kLong>>("setLong"),
                                    make_native<set_primitive<float, Type::kFloat>>("setFloat"),
                                    make_native<set_primitive<double, Type::kDouble>>("setDouble"),
                                    make_native<new_array_with_length>("newArray"),
                                    make_native<new_array_with_dimensions>("multiNewArray"),
                                }};

}  // namespace
}  // namespace tessera::vm
