// Array loops of the class library, shared by the intrinsics of the interpreter and the JIT.
//
// None reaches a safepoint or throws. Each returns kUnhandled if an operand is null, out of range, in a truncated
// mapped file or long enough to delay a safepoint; the caller must then run the library method.
#pragma once

#include "vm/metadata/types.h"

namespace tessera::vm::array_loops {

inline constexpr int kUnhandled = INT32_MIN;
// Bounds the slowest loop to a few tens of microseconds.
inline constexpr int kMaxElements = 128 << 10;
inline constexpr int kMaxCopiedElements = 16 << 10;

// System.arraycopy, unless the elements need type checks.
int copy_elements(Ref from, int from_index, Ref to, int to_index, int count);
// System.arraycopy between arrays that are known to have the same primitive element type, of 1 << `shift` bytes.
int copy_primitives(Ref from, int from_index, Ref to, int to_index, int count, int shift);

// Unsafe.copyMemory. With a null base, the offset is an absolute address.
int copy_memory(Ref from, std::int64_t from_offset, Ref to, std::int64_t to_offset, std::int64_t bytes);

int fill_array(Ref array, std::int64_t bits);
int fill_range(Ref array, int from, int to, std::int64_t bits);
int find_mismatch(Ref first, std::int64_t first_offset, Ref second, std::int64_t second_offset, int count, int shift);

// Operations on the backing arrays of strings. `utf16_array` is a char[], or a byte[] with two bytes per character.
int are_bytes_equal(Ref first, Ref second);
int hash_latin1(Ref bytes);
int compare_latin1(Ref first, Ref second);
int find_latin1_character(Ref bytes, int character, int from);
int find_latin1_substring(Ref bytes, int count, Ref pattern, int pattern_length, int from);
int has_negatives(Ref bytes, int from, int count);
int inflate_latin1(Ref bytes, int from, Ref utf16_array, int to, int count);
int compress_utf16(Ref utf16_array, int from, Ref bytes, int to, int count);
int encode_ascii(Ref utf16_array, int from, Ref bytes, int to, int count);

}  // namespace tessera::vm::array_loops
