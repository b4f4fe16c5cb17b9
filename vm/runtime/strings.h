// Conversions between java.lang.String and C++ strings.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "vm/threads/handles.h"

namespace tessera::vm {

// Takes UTF-8, modified or standard. Any other byte is decoded as Latin-1.
Ref new_string(Thread& thread, std::string_view utf8);
Ref new_string(Thread& thread, std::u16string_view characters);

Ref new_string_array(Thread& thread, std::span<const std::string> texts);

// These reach no safepoint.
std::u16string decode_utf8(std::string_view utf8);
std::u16string get_string_characters(Ref string);
void copy_string_characters(Ref string, std::int32_t start, std::span<char16_t> buffer);  // fills `buffer`
std::string to_modified_utf8(std::u16string_view characters);
std::string to_modified_utf8(Ref string);
std::int32_t get_string_length(Ref string);
std::string_view get_string_bytes(Ref string);  // Latin-1 or UTF-16, in the heap: valid until the next safepoint
bool are_equal_strings(Ref first, Ref second);

}  // namespace tessera::vm
