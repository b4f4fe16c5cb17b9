#include "vm/classfile/pool_parser.h"

#include <bit>
#include <format>
#include <string_view>
#include <vector>

#include "vm/classfile/versions.h"

namespace tessera::vm {
namespace {

constexpr unsigned kModuleTag = 19, kPackageTag = 20;

}  // namespace

unsigned parse_constant_pool(ByteReader& reader, unsigned major_version, Arena& arena, ConstantPool& pool) {
  unsigned entry_count = reader.consume_u2();
  if (entry_count == 0) throw BadClassFile{"Illegal constant pool size 0"};
  if (entry_count > reader.get_remaining_bytes().size()) throw BadClassFile{"Truncated class file"};
  std::span<Tag> tags = arena.make_array<Tag>(entry_count);
  std::span<std::uint32_t> words = arena.make_array<std::uint32_t>(entry_count);
  pool.tags = tags;
  pool.resolved.words = words.data();

  std::vector<std::uint16_t> second_operands;
  second_operands.reserve(entry_count);
  unsigned module_tag = 0;
  std::vector<std::string_view> texts;
  texts.reserve(entry_count);
  for (unsigned index = 1; index < entry_count; ++index) {
    auto add_resolvable = [&](std::uint16_t first_operand, std::uint16_t second_operand) {
      words[index] = second_operands.size() << 16 | first_operand;
      second_operands.push_back(second_operand);
    };
    unsigned tag = reader.consume_u1();
    switch (static_cast<Tag>(tag)) {
      case Tag::kUtf8: {
        Bytes text = reader.read_bytes(reader.consume_u2());
        texts.emplace_back(reinterpret_cast<const char*>(text.data()), text.size());
        break;
      }
      case Tag::kInteger:
      case Tag::kFloat: words[index] = reader.consume_u4(); break;
      case Tag::kLong:
      case Tag::kDouble:
        if (index + 1 == entry_count)
          throw BadClassFile{std::format("Invalid constant pool entry {}: it needs two indices", index)};
        tags[index] = static_cast<Tag>(tag);
        words[index] = reader.consume_u4();
        words[++index] = reader.consume_u4();
        continue;
      case Tag::kNameAndType: words[index] = std::rotl(reader.consume_u4(), 16); break;
      case Tag::kClass:
      case Tag::kString:
      case Tag::kMethodType: add_resolvable(reader.consume_u2(), 0); break;
      case Tag::kMethodHandle: {
        std::uint8_t kind = reader.consume_u1();
        add_resolvable(reader.consume_u2(), kind);
        break;
      }
      case Tag::kFieldRef:
      case Tag::kMethodRef:
      case Tag::kInterfaceMethodRef:
      case Tag::kDynamic:
      case Tag::kInvokeDynamic: {
        std::uint16_t first_operand = reader.consume_u2();
        add_resolvable(first_operand, reader.consume_u2());
        break;
      }
      default:
        if ((tag != kModuleTag && tag != kPackageTag) || major_version < kJava9) {
          throw BadClassFile{std::format("Unknown constant tag {}", tag)};
        }
        module_tag = tag;
        reader.consume_u2();
        continue;
    }
    tags[index] = static_cast<Tag>(tag);
  }
  std::vector<Symbol> symbols(texts.size());
  SymbolTable().intern_texts(texts, symbols);
  for (unsigned index = 1, symbol_index = 0; index < entry_count; ++index) {
    if (tags[index] == Tag::kUtf8) words[index] = symbols[symbol_index++].get_id();
  }
  pool.second_operands = arena.copy_range(second_operands).data();
  pool.resolved.slots = arena.make_array<std::atomic<void*>>(second_operands.size()).data();
  return module_tag;
}

}  // namespace tessera::vm
