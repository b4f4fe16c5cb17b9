#include "vm/runtime/strings.h"

#include <algorithm>

#include "base/assert.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> string_value{string_class, "value"};
constinit KnownField<std::int8_t> string_coder{string_class, "coder"};

// A string is Latin-1 whenever it can be: String.equals relies on that.
enum Coder : std::int8_t { kLatin1, kUtf16 };

Ref make_string(Thread& thread, const void* data, std::size_t bytes, Coder coder) {
  Local value(thread, new_byte_array(thread, Bytes(static_cast<const std::uint8_t*>(data), bytes)));
  Ref string = new_instance(thread, string_class.get_class(thread));
  string_value.set_value(string, *value);
  string_coder.set_value(string, coder);
  return string;
}

}  // namespace

std::u16string decode_utf8(std::string_view utf8) {
  std::u16string characters;
  for (std::size_t offset = 0; offset < utf8.size();) {
    auto lead_byte = static_cast<std::uint8_t>(utf8[offset++]);
    std::size_t continuation_count = lead_byte >= 0xc0 && lead_byte < 0xf8 ? std::countl_one(lead_byte) - 1 : 0;
    std::string_view continuation_bytes = utf8.substr(offset, continuation_count);
    char32_t code_point = lead_byte;
    if (continuation_count > 0 && continuation_bytes.size() == continuation_count &&
        std::ranges::all_of(continuation_bytes, [](char byte) { return (byte & 0xc0) == 0x80; })) {
      code_point &= 0x3f >> continuation_count;
      for (char byte : continuation_bytes) code_point = code_point << 6 | (byte & 0x3f);
      offset += continuation_count;
    }
    if (code_point > 0xffff) {
      characters += static_cast<char16_t>(0xd800 + ((code_point - 0x10000) >> 10));
      code_point = 0xdc00 + (code_point & 0x3ff);
    }
    characters += static_cast<char16_t>(code_point);
  }
  return characters;
}

Ref new_string(Thread& thread, std::string_view utf8) {
  if (std::ranges::all_of(utf8, [](char byte) { return (byte & 0x80) == 0; })) {
    return make_string(thread, utf8.data(), utf8.size(), kLatin1);
  }
  return new_string(thread, decode_utf8(utf8));
}

Ref new_string(Thread& thread, std::u16string_view characters) {
  if (std::ranges::any_of(characters, [](char16_t character) { return character > 0xff; })) {
    return make_string(thread, characters.data(), 2 * characters.size(), kUtf16);
  }
  std::string latin1(characters.begin(), characters.end());
  return make_string(thread, latin1.data(), latin1.size(), kLatin1);
}

Ref new_string_array(Thread& thread, std::span<const std::string> texts) {
  return build_array(thread, string_class.get_class(thread), texts.size(),
                     [&](std::size_t index) { return new_string(thread, texts[index]); });
}

std::string_view get_string_bytes(Ref string) {
  Ref value = string_value.get_value(string);
  return {value.get_elements<char>(), static_cast<std::size_t>(value.get_length())};
}

std::int32_t get_string_length(Ref string) {
  return string_value.get_value(string).get_length() >> string_coder.get_value(string);
}

bool are_equal_strings(Ref first, Ref second) {
  return string_coder.get_value(first) == string_coder.get_value(second) &&
         get_string_bytes(first) == get_string_bytes(second);
}

std::u16string get_string_characters(Ref string) {
  std::u16string characters(get_string_length(string), u'\0');
  copy_string_characters(string, 0, characters);
  return characters;
}

void copy_string_characters(Ref string, std::int32_t start, std::span<char16_t> buffer) {
  TESSERA_ASSERT(start >= 0 && start + std::ssize(buffer) <= get_string_length(string));
  const Ref value = string_value.get_value(string);
  if (string_coder.get_value(string) == kUtf16) {
    std::copy_n(value.get_elements<char16_t>() + start, buffer.size(), buffer.data());
  } else {
    std::copy_n(value.get_elements<std::uint8_t>() + start, buffer.size(), buffer.data());
  }
}

std::string to_modified_utf8(Ref string) { return to_modified_utf8(get_string_characters(string)); }

std::string to_modified_utf8(std::u16string_view characters) {
  std::string text;
  text.reserve(characters.size());
  for (char16_t character : characters) {
    int continuation_count = character != 0 && character < 0x80 ? 0 : character < 0x800 ? 1 : 2;
    text += static_cast<char>("\x00\xc0\xe0"[continuation_count] | character >> 6 * continuation_count);
    while (continuation_count-- > 0) text += static_cast<char>(0x80 | (character >> 6 * continuation_count & 0x3f));
  }
  return text;
}

}  // namespace tessera::vm
