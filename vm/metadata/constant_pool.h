// A class's run-time constant pool: the class file's entries at their original indices, and their resolved values. The
// parser has checked every index between entries; the verifier checks indices in bytecode.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/assert.h"
#include "vm/metadata/byte_reader.h"
#include "vm/metadata/symbol.h"
#include "vm/metadata/types.h"

namespace tessera::vm {

enum class Tag : std::uint8_t {
  kNone = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldRef = 9,
  kMethodRef = 10,
  kInterfaceMethodRef = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

// Each entry is a tag and a 32-bit word:
//   Utf8            the id of its Symbol
//   a number        its bits; a Long or Double has its high half here and its low half in the next word
//   NameAndType     its first operand in the low half, its second in the high half
//   any other       its first operand in the low half, and in the high half its slot in `resolved` and
//   `second_operands`
// A MethodHandle's first operand is its member, and its second the reference kind.
struct ConstantPool {
  // By constant pool index, for symbolic references and Strings. A value is null until resolved, then never changed.
  // See linking/pool_entries.h for what each kind of entry holds.
  struct ResolvedEntries {
    std::atomic<void*>& operator[](unsigned index) const { return slots[words[index] >> 16]; }

    const std::uint32_t* words = nullptr;
    std::atomic<void*>* slots = nullptr;
  };

  std::span<const Tag> tags;  // kNone where there is no entry
  ResolvedEntries resolved;
  const std::uint16_t* second_operands = nullptr;

  unsigned size() const { return tags.size(); }
  Tag get_tag(unsigned index) const { return index < size() ? tags[index] : Tag::kNone; }
  // The two indices that most entries consist of.
  std::uint16_t get_first_operand(unsigned index) const { return get_word(index); }
  std::uint16_t get_second_operand(unsigned index) const {
    std::uint16_t high_half = get_word(index) >> 16;
    return tags[index] == Tag::kNameAndType ? high_half : second_operands[high_half];
  }

  Symbol get_symbol(unsigned index) const {
    TESSERA_ASSERT(get_tag(index) == Tag::kUtf8);
    return Symbol(get_word(index));
  }
  std::string_view get_utf8(unsigned index) const { return get_symbol(index); }
  // The text of a Class, String or MethodType entry.
  std::string_view get_text(unsigned index) const { return get_utf8(get_first_operand(index)); }
  // The value of an Integer, Float, Long or Double entry.
  Value get_number(unsigned index) const {
    std::uint64_t high_word = get_word(index);
    return get_tag(index) == Tag::kLong || get_tag(index) == Tag::kDouble ? high_word << 32 | get_word(index + 1)
                                                                          : high_word;
  }
  NameAndType get_name_and_type(unsigned index) const {
    return {get_utf8(get_first_operand(index)), get_utf8(get_second_operand(index))};
  }
  // For a field, method, Dynamic or InvokeDynamic entry, whose first operand is its class or its bootstrap method.
  NameAndType get_member(unsigned index) const { return get_name_and_type(get_second_operand(index)); }
  std::uint8_t get_handle_kind(unsigned index) const { return get_second_operand(index); }
  std::uint16_t get_handle_member_index(unsigned index) const { return get_first_operand(index); }

 private:
  std::uint32_t get_word(unsigned index) const {
    TESSERA_ASSERT(index < size());
    return resolved.words[index];
  }
};

// The type that `ldc` pushes for an entry.
Type get_ldc_type(const ConstantPool& pool, unsigned index);

}  // namespace tessera::vm
