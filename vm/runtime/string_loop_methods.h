// The class library's string methods that a function of array_loops.h replaces, argument for argument.
#pragma once

#include "vm/runtime/array_loops.h"

namespace tessera::vm::array_loops {

enum class Effect : std::uint8_t { kRead, kWrite };

// A Row holds a class, a method, a descriptor and the entry point that the engine's Adapter generates for the function.
// clang-format off
template <class Row, template <auto, Effect> class Adapter>
inline constexpr Row kStringMethods[] = {
  {"java/lang/StringCoding", "hasNegatives", "([BII)Z", Adapter<has_negatives, Effect::kRead>::kRun},
  {"java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)I", Adapter<encode_ascii, Effect::kWrite>::kRun},
  {"java/lang/StringLatin1", "compareTo", "([B[B)I", Adapter<compare_latin1, Effect::kRead>::kRun},
  {"java/lang/StringLatin1", "equals", "([B[B)Z", Adapter<are_bytes_equal, Effect::kRead>::kRun},
  {"java/lang/StringLatin1", "hashCode", "([B)I", Adapter<hash_latin1, Effect::kRead>::kRun},
  {"java/lang/StringLatin1", "indexOf", "([BII)I", Adapter<find_latin1_character, Effect::kRead>::kRun},
  {"java/lang/StringLatin1", "indexOf", "([BI[BII)I", Adapter<find_latin1_substring, Effect::kRead>::kRun},
  {"java/lang/StringLatin1", "inflate", "([BI[CII)V", Adapter<inflate_latin1, Effect::kWrite>::kRun},
  {"java/lang/StringUTF16", "compress", "([BI[BII)I", Adapter<compress_utf16, Effect::kWrite>::kRun},
  {"java/lang/StringUTF16", "compress", "([CI[BII)I", Adapter<compress_utf16, Effect::kWrite>::kRun},
  {"java/lang/StringUTF16", "inflate", "([BI[BII)V", Adapter<inflate_latin1, Effect::kWrite>::kRun},
};
// clang-format on

}  // namespace tessera::vm::array_loops
