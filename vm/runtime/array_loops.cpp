#include "vm/runtime/array_loops.h"

#include <algorithm>
#include <cstring>

#include "vm/runtime/mapped_access.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::array_loops {
namespace {

using Utf16Unit = std::uint16_t;

bool is_within_length_limit(Ref array) { return array && array.get_length() <= kMaxElements; }

bool is_range_in_bounds(std::int64_t length, int from, int count) {
  return (from | count) >= 0 && count <= kMaxElements && from <= length - count;
}

bool is_supported_range(Ref array, int from, int count) {
  return array && is_range_in_bounds(array.get_length(), from, count);
}

bool is_supported_utf16_range(Ref array, int from, int count) {
  return array &&
         is_range_in_bounds((std::int64_t{array.get_length()} << gc::layout_of(array).element_shift) / 2, from, count);
}

template <class Word>
Word load_word(const std::byte* address) {
  Word word;
  std::memcpy(&word, address, sizeof word);
  return word;
}

std::size_t compute_common_prefix_length(const std::byte* first, const std::byte* second, std::size_t count) {
  std::size_t prefix_length = 0;
  for (; prefix_length + 8 <= count; prefix_length += 8) {
    const std::uint64_t difference =
        load_word<std::uint64_t>(first + prefix_length) ^ load_word<std::uint64_t>(second + prefix_length);
    if (difference != 0) return prefix_length + std::countr_zero(difference) / 8;
  }
  return std::mismatch(first + prefix_length, first + count, second + prefix_length).first - first;
}

template <class Element>
Element compute_bitwise_or(const Element* elements, int count) {
  Element combined_bits = 0;
#pragma omp simd reduction(| : combined_bits)
  for (int index = 0; index < count; ++index) combined_bits |= elements[index];
  return combined_bits;
}

template <class From, class To>
void convert_elements(const From* from, To* to, int count) {
#pragma omp simd
  for (int index = 0; index < count; ++index) to[index] = static_cast<To>(from[index]);
}

// Copies characters up to the first that exceeds `max_character`. Returns the number copied.
int narrow_characters(Ref utf16_array, int from, Ref bytes, int to, int count, Utf16Unit max_character) {
  if (!is_supported_utf16_range(utf16_array, from, count) || !is_supported_range(bytes, to, count)) return kUnhandled;
  constexpr int kChunkLength = 256;
  const Utf16Unit* source = utf16_array.get_elements<Utf16Unit>() + from;
  int narrowed_count = 0;
  while (narrowed_count < count &&
         compute_bitwise_or(source + narrowed_count, std::min(kChunkLength, count - narrowed_count)) <= max_character) {
    narrowed_count = std::min(count, narrowed_count + kChunkLength);
  }
  while (narrowed_count < count && source[narrowed_count] <= max_character) ++narrowed_count;
  convert_elements(source, bytes.get_elements<std::uint8_t>() + to, narrowed_count);
  return narrowed_count;
}

template <class Element>
void fill_elements(Element* elements, int count, std::int64_t bits) {
#pragma omp simd
  for (int index = 0; index < count; ++index) elements[index] = static_cast<Element>(bits);
}

}  // namespace

int copy_elements(Ref from, int from_index, Ref to, int to_index, int count) {
  if (!from || !to) return kUnhandled;
  if (from.get_class_id() != to.get_class_id() && !get_class_of(from)->is_subtype_of(get_class_of(to)))
    return kUnhandled;
  const gc::Layout& layout = gc::layout_of(to);
  if (layout.shape == gc::Shape::kPrimitiveArray) {
    return copy_primitives(from, from_index, to, to_index, count, layout.element_shift);
  }
  if (layout.shape != gc::Shape::kRefArray || count > kMaxCopiedElements ||
      !is_supported_range(from, from_index, count) || !is_supported_range(to, to_index, count)) {
    return kUnhandled;
  }
  gc::copy_refs(Thread::get_current(), from.get_element_slot(from_index), to.get_element_slot(to_index), count);
  return 0;
}

int copy_primitives(Ref from, int from_index, Ref to, int to_index, int count, int shift) {
  if (!is_supported_range(from, from_index, count) || !is_supported_range(to, to_index, count)) return kUnhandled;
  auto to_bytes = [&](std::size_t element_count) { return element_count << shift; };
  std::memmove(to.get_elements<char>() + to_bytes(to_index), from.get_elements<char>() + to_bytes(from_index),
               to_bytes(count));
  return 0;
}

int copy_memory(Ref from, std::int64_t from_offset, Ref to, std::int64_t to_offset, std::int64_t bytes) {
  if (bytes > kMaxElements) return kUnhandled;
  auto copy_bytes = [=] { std::memmove(to.get_address() + to_offset, from.get_address() + from_offset, bytes); };
  return try_memory_access(from && to, copy_bytes) ? 0 : kUnhandled;
}

int fill_array(Ref array, std::int64_t bits) {
  return array ? fill_range(array, 0, array.get_length(), bits) : kUnhandled;
}

int fill_range(Ref array, int from, int to, std::int64_t bits) {
  if (from < 0 || to < from || !is_supported_range(array, from, to - from)) return kUnhandled;
  switch (gc::layout_of(array).element_shift) {
    case 0: std::memset(array.get_elements<char>() + from, static_cast<int>(bits), to - from); break;
    case 1: fill_elements(array.get_elements<std::uint16_t>() + from, to - from, bits); break;
    case 2: fill_elements(array.get_elements<std::uint32_t>() + from, to - from, bits); break;
    default: fill_elements(array.get_elements<std::uint64_t>() + from, to - from, bits);
  }
  return 0;
}

int find_mismatch(Ref first, std::int64_t first_offset, Ref second, std::int64_t second_offset, int count, int shift) {
  if (count < 0 || count > kMaxElements) return kUnhandled;
  int result = kUnhandled;
  try_memory_access(first && second, [=, &result] {
    const std::size_t prefix_length = compute_common_prefix_length(
        first.get_address() + first_offset, second.get_address() + second_offset, count << shift);
    result = static_cast<int>(prefix_length >> shift) < count ? static_cast<int>(prefix_length >> shift) : ~0;
  });
  return result;
}

int are_bytes_equal(Ref first, Ref second) {
  if (!is_within_length_limit(first) || !second) return kUnhandled;
  return static_cast<int>(first.get_length() == second.get_length() &&
                          std::memcmp(first.get_elements<char>(), second.get_elements<char>(), first.get_length()) ==
                              0);
}

// Unrolled by four to shorten the dependency chain of multiplications. A hash may equal kUnhandled.
int hash_latin1(Ref bytes) {
  if (!is_within_length_limit(bytes)) return kUnhandled;
  const std::uint8_t* cursor = bytes.get_elements<std::uint8_t>();
  const std::uint8_t* const end = cursor + bytes.get_length();
  std::uint32_t hash = 0;
  for (; end - cursor >= 4; cursor += 4) {
    hash = hash * (31 * 31 * 31 * 31) + (((cursor[0] * 31U + cursor[1]) * 31 + cursor[2]) * 31 + cursor[3]);
  }
  for (; cursor != end; ++cursor) hash = hash * 31 + *cursor;
  return static_cast<int>(hash);
}

int compare_latin1(Ref first, Ref second) {
  if (!is_within_length_limit(first) || !second) return kUnhandled;
  const std::size_t count = std::min(first.get_length(), second.get_length());
  const std::size_t prefix_length =
      compute_common_prefix_length(first.get_elements<std::byte>(), second.get_elements<std::byte>(), count);
  if (prefix_length == count) return first.get_length() - second.get_length();
  return first.get_elements<std::uint8_t>()[prefix_length] - second.get_elements<std::uint8_t>()[prefix_length];
}

int find_latin1_character(Ref bytes, int character, int from) {
  if (!is_within_length_limit(bytes)) return kUnhandled;
  if (character < 0 || character > UINT8_MAX) return -1;
  const std::string_view text(bytes.get_elements<char>(), bytes.get_length());
  return static_cast<int>(text.find(static_cast<char>(character), std::max(from, 0)));
}

int find_latin1_substring(Ref bytes, int count, Ref pattern, int pattern_length, int from) {
  if (from < 0 || count < from || !is_supported_range(bytes, from, count - from) || pattern_length < 1 ||
      !is_supported_range(pattern, 0, pattern_length)) {
    return kUnhandled;
  }
  const char* start = bytes.get_elements<char>();
  const void* match = memmem(start + from, count - from, pattern.get_elements<char>(), pattern_length);
  return match != nullptr ? static_cast<int>(static_cast<const char*>(match) - start) : -1;
}

int has_negatives(Ref bytes, int from, int count) {
  if (!is_supported_range(bytes, from, count)) return kUnhandled;
  return static_cast<int>(compute_bitwise_or(bytes.get_elements<std::uint8_t>() + from, count) > INT8_MAX);
}

int inflate_latin1(Ref bytes, int from, Ref utf16_array, int to, int count) {
  if (!is_supported_range(bytes, from, count) || !is_supported_utf16_range(utf16_array, to, count)) return kUnhandled;
  convert_elements(bytes.get_elements<std::uint8_t>() + from, utf16_array.get_elements<Utf16Unit>() + to, count);
  return 0;
}

int compress_utf16(Ref utf16_array, int from, Ref bytes, int to, int count) {
  return narrow_characters(utf16_array, from, bytes, to, count, UINT8_MAX) == count ? count : kUnhandled;
}

int encode_ascii(Ref utf16_array, int from, Ref bytes, int to, int count) {
  return narrow_characters(utf16_array, from, bytes, to, count, INT8_MAX);
}

}  // namespace tessera::vm::array_loops
