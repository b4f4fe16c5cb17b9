// JNI's functions for arrays and strings. Only critical array access is direct; all other functions copy.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <format>

#include "vm/config/runtime_state.h"
#include "vm/jni/functions.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

// Zeroed, with extra bytes for a terminator.
void* allocate_copy(Thread& thread, std::size_t bytes, jboolean* is_copy) {
  void* copy = std::calloc(1, bytes + sizeof(jchar));
  if (copy == nullptr)
    throw_java_exception(thread, "OutOfMemoryError", std::format("JNI copy: calloc({}) failed", bytes));
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

template <class Character>
void release_copy(JNIEnv*, jstring, const Character* copy) {
  std::free(const_cast<Character*>(copy));
}

bool is_valid_region(jsize start, jsize count, jsize length) {
  return start >= 0 && count >= 0 && start <= length - count;
}

jsize get_array_length(Thread&, Handle array) { return array->get_length(); }

void require_index(Thread& thread, Ref array, jsize index) {
  if (!is_valid_region(index, 1, array.get_length()))
    throw_object(thread, new_index_error(thread, index, array.get_length()));
}

void set_object_element(Thread& thread, Handle array, jsize index, Handle value) {
  require_index(thread, *array, index);
  const Class* component = get_class_of(*array)->component;
  if (value && !is_instance(*value, component)) {
    throw_java_exception(thread, "ArrayStoreException",
                         std::format("type mismatch: can not store {} to {}[{}]", get_class_of(*value)->get_java_name(),
                                     component->get_java_name(), index));
  }
  store_element(thread, array, index, *value);
}

Ref get_object_element(Thread& thread, Handle array, jsize index) {
  require_index(thread, *array, index);
  return load_element(thread, *array, index);
}

Ref new_filled_array(Thread& thread, jsize length, Class* component, Handle initial_element) {
  Local array(thread, new_reference_array(thread, component, length));
  for (jsize index = 0; initial_element && index < length; ++index)
    set_object_element(thread, array, index, initial_element);
  return *array;
}

template <Type kType>
Ref new_primitive_array(Thread& thread, jsize length) {
  return new_array(thread, kType, length);
}

std::span<std::byte> get_checked_region(Thread& thread, Ref array, jsize start, jsize count) {
  if (!is_valid_region(start, count, array.get_length())) {
    throw_java_exception(thread, "ArrayIndexOutOfBoundsException",
                         count < 0 ? std::format("Length {} is negative", count)
                                   : std::format("Array region {}..{} out of bounds for length {}", start,
                                                 jlong{start} + count, array.get_length()));
  }
  unsigned shift = gc::layout_of(array).element_shift;
  return {array.get_elements<std::byte>() + (static_cast<std::size_t>(start) << shift), static_cast<std::size_t>(count)
                                                                                            << shift};
}

void get_region(Thread& thread, Handle array, jsize start, jsize count, void* buffer) {
  std::span<std::byte> region = get_checked_region(thread, *array, start, count);
  if (!region.empty()) std::memcpy(buffer, region.data(), region.size());
}

void set_region(Thread& thread, Handle array, jsize start, jsize count, const void* buffer) {
  std::span<std::byte> region = get_checked_region(thread, *array, start, count);
  if (!region.empty()) std::memcpy(region.data(), buffer, region.size());
}

void* get_elements(Thread& thread, Handle array, jboolean* is_copy) {
  void* copy = allocate_copy(thread, get_checked_region(thread, *array, 0, array->get_length()).size(), is_copy);
  get_region(thread, array, 0, array->get_length(), copy);
  return copy;
}

void release_elements(Thread& thread, Handle array, void* copy, jint mode) {
  if (mode != JNI_ABORT) set_region(thread, array, 0, array->get_length(), copy);
  if (mode != JNI_COMMIT) std::free(copy);
}

void* get_critical_elements(Thread&, Handle array, jboolean* is_copy) {
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  runtime.heap->pin_object(*array);
  return array->get_elements<std::byte>();
}

// `mode` is ignored, as there is no copy to write back or free.
void release_critical_elements(Thread&, Handle array, void*, jint) { runtime.heap->unpin_object(*array); }

Ref new_string_from_utf16(Thread& thread, const jchar* characters, jsize length) {
  return new_string(thread, std::u16string_view(reinterpret_cast<const char16_t*>(characters), length));
}

Ref new_string_from_utf8(Thread& thread, const char* text) {
  return text != nullptr ? new_string(thread, text) : Ref{};
}

jsize get_jstring_length(Thread&, Handle string) { return get_string_length(*string); }
jsize get_utf_length(Thread&, Handle string) { return static_cast<jsize>(to_modified_utf8(*string).size()); }

void require_string_region(Thread& thread, Ref string, jsize start, jsize count) {
  if (!is_valid_region(start, count, get_string_length(string)))
    throw_java_exception(thread, "StringIndexOutOfBoundsException");
}

void get_string_region(Thread& thread, Handle string, jsize start, jsize count, jchar* buffer) {
  require_string_region(thread, *string, start, count);
  copy_string_characters(*string, start, std::span(reinterpret_cast<char16_t*>(buffer), count));
}

void get_utf_region(Thread& thread, Handle string, jsize start, jsize count, char* buffer) {
  require_string_region(thread, *string, start, count);
  std::u16string characters(count, u'\0');
  copy_string_characters(*string, start, characters);
  const std::string text = to_modified_utf8(characters);
  if (buffer != nullptr) std::memcpy(buffer, text.c_str(), text.size() + 1);
}

const jchar* get_string_chars(Thread& thread, Handle string, jboolean* is_copy) {
  jsize length = get_string_length(*string);
  auto* copy = static_cast<jchar*>(allocate_copy(thread, length * sizeof(jchar), is_copy));
  get_string_region(thread, string, 0, length, copy);
  return copy;
}

const char* get_utf_chars(Thread& thread, Handle string, jboolean* is_copy) {
  if (!string) return nullptr;
  std::string text = to_modified_utf8(*string);
  auto* copy = static_cast<char*>(allocate_copy(thread, text.size(), is_copy));
  text.copy(copy, text.size());
  return copy;
}

}  // namespace

#define TESSERA_ADD_ARRAY_FUNCTIONS(Name, T, type)                     \
  table.New##Name##Array = jni_function<new_primitive_array<(type)>>;  \
  table.Get##Name##ArrayElements = jni_function<get_elements>;         \
  table.Release##Name##ArrayElements = jni_function<release_elements>; \
  table.Get##Name##ArrayRegion = jni_function<get_region>;             \
  table.Set##Name##ArrayRegion = jni_function<set_region>;

void add_array_functions(JNINativeInterface_& table) {
  table.GetArrayLength = jni_function<get_array_length>;
  table.NewObjectArray = jni_function<new_filled_array>;
  table.GetObjectArrayElement = jni_function<get_object_element>;
  table.SetObjectArrayElement = jni_function<set_object_element>;
  TESSERA_FOR_EACH_JNI_PRIMITIVE(TESSERA_ADD_ARRAY_FUNCTIONS)
  table.GetPrimitiveArrayCritical = jni_function<get_critical_elements>;
  table.ReleasePrimitiveArrayCritical = jni_function<release_critical_elements>;

  table.NewString = jni_function<new_string_from_utf16>;
  table.NewStringUTF = jni_function<new_string_from_utf8>;
  table.GetStringLength = jni_function<get_jstring_length>;
  table.GetStringUTFLength = jni_function<get_utf_length>;
  table.GetStringRegion = jni_function<get_string_region>;
  table.GetStringUTFRegion = jni_function<get_utf_region>;
  table.GetStringChars = jni_function<get_string_chars>;
  table.GetStringCritical = jni_function<get_string_chars>;
  table.GetStringUTFChars = jni_function<get_utf_chars>;
  table.ReleaseStringChars = release_copy<jchar>;
  table.ReleaseStringCritical = release_copy<jchar>;
  table.ReleaseStringUTFChars = release_copy<char>;
}

}  // namespace tessera::vm
