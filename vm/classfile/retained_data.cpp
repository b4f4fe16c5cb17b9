#include "vm/classfile/retained_data.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "base/assert.h"
#include "vm/classfile/attribute_rules.h"
#include "vm/metadata/line_table.h"

namespace tessera::vm {
namespace {

// Packs the data into a buffer, as its size is not known in advance, and then moves it to the arena.
class DataPacker {
 public:
  // Only line tables can grow: a row from 4 bytes to kMaxRowBytes, and the count by less than the header of Code.
  DataPacker(const Class& type, RetentionOptions options)
      : type_(type),
        options_(options),
        actions_(type.pool.size()),
        buffer_(std::make_unique_for_overwrite<std::uint8_t[]>(options.file_bytes * LineTableWriter::kMaxRowBytes / 4)),
        end_(buffer_.get()) {}

  void pack_attributes(Attributes& attributes, AttributeLocation location) {
    std::uint8_t* table = end_;
    unsigned attribute_count = 0;
    for_each_attribute(attributes, location, Action::kCopy, [&](Bytes attribute) {
      if (attribute_count++ == 0) end_ += 2;
      append_bytes(attribute);
    });
    attributes.table = attribute_count > 0 ? table : nullptr;
    if (attribute_count == 0) return;
    table[0] = attribute_count >> 8;
    table[1] = attribute_count;
  }

  void pack_code(Method& method) {
    if (method.bytecode.empty()) return;
    method.bytecode = append_bytes(method.bytecode);
    constexpr std::size_t kFirstRowOffset = kHeaderBytes + 2, kRowBytes = 4;
    std::uint32_t row_count = 0;
    for_each_attribute(method.code_attributes, kOnCode, Action::kEncodeLines, [&](Bytes attribute) {
      if (attribute.size() > kFirstRowOffset) row_count += (attribute.size() - kFirstRowOffset) / kRowBytes;
    });
    std::uint8_t* output = end_;
    LineTableWriter writer(output, row_count);
    for_each_attribute(method.code_attributes, kOnCode, Action::kEncodeLines, [&](Bytes attribute) {
      for (std::size_t offset = kFirstRowOffset; offset + kRowBytes <= attribute.size(); offset += kRowBytes) {
        writer.write_row({read_u2(&attribute[offset]), read_u2(&attribute[offset + 2])});
      }
    });
    end_ = output;
    pack_attributes(method.code_attributes, kOnCode);
  }

  void copy_to_arena(Arena& arena) {
    std::size_t size_bytes = end_ - buffer_.get();
    TESSERA_ASSERT(size_bytes <= options_.file_bytes * LineTableWriter::kMaxRowBytes / 4);
    if (size_bytes == 0) return;
    arena_copy_ = static_cast<std::uint8_t*>(arena.allocate_bytes(size_bytes));
    std::memcpy(arena_copy_, buffer_.get(), size_bytes);
  }

  // Maps `buffer_address` to the corresponding address in the arena copy. Null maps to null.
  const std::uint8_t* relocate_address(const std::uint8_t* buffer_address) const {
    return buffer_address != nullptr ? arena_copy_ + (buffer_address - buffer_.get()) : nullptr;
  }

 private:
  static constexpr std::size_t kHeaderBytes = 6;

  enum class Action : std::uint8_t { kDrop, kCopy, kEncodeLines };

  // The action for an attribute name, at the location where that name was last seen.
  struct CachedAction {
    std::uint8_t location;  // 0 until the name is seen
    Action action;
  };

  Action choose_action(std::string_view name, AttributeLocation location) const {
    const AttributeRule* rule = find_attribute_rule(name, location, type_.major_version);
    if (rule == nullptr) return Action::kDrop;
    if (name == "LineNumberTable") return Action::kEncodeLines;
    bool is_retained = (rule->properties & AttributeRule::kRetained) != 0 &&
                       (options_.has_stack_maps || name != "StackMapTable") &&
                       (options_.has_inner_classes || name != "InnerClasses");
    return is_retained ? Action::kCopy : Action::kDrop;
  }

  Bytes append_bytes(Bytes bytes) {
    end_ = std::ranges::copy(bytes, end_).out;
    return {end_ - bytes.size(), bytes.size()};
  }

  // Calls `visit` with each attribute, its header included, for which `action` is chosen.
  template <class Visit>
  void for_each_attribute(Attributes attributes, AttributeLocation location, Action action, Visit visit) {
    if (attributes.table == nullptr) return;
    const std::uint8_t* cursor = attributes.table + 2;
    for (unsigned remaining_count = read_u2(attributes.table); remaining_count > 0; --remaining_count) {
      Bytes attribute(cursor, kHeaderBytes + read_u4(cursor + 2));
      CachedAction& cached_action = actions_[read_u2(cursor)];
      if (cached_action.location != location)
        cached_action = {location, choose_action(type_.pool.get_utf8(read_u2(cursor)), location)};
      if (cached_action.action == action) visit(attribute);
      cursor += attribute.size();
    }
  }

  const Class& type_;
  RetentionOptions options_;
  std::vector<CachedAction> actions_;  // by the name's constant pool index
  std::unique_ptr<std::uint8_t[]> buffer_;
  std::uint8_t* end_;
  std::uint8_t* arena_copy_ = nullptr;
};

}  // namespace

void copy_retained_data(Arena& arena, Class& type, std::span<Attributes> field_attributes, RetentionOptions options) {
  DataPacker packer(type, options);
  packer.pack_attributes(type.attributes, kOnClass);
  for (Attributes& attributes : field_attributes) packer.pack_attributes(attributes, kOnField);
  for (Method& method : type.methods) {
    packer.pack_attributes(method.attributes, kOnMethod);
    packer.pack_code(method);
  }

  packer.copy_to_arena(arena);
  auto relocate_attributes = [&](Attributes& attributes) {
    attributes.table = packer.relocate_address(attributes.table);
  };
  relocate_attributes(type.attributes);
  for (Method& method : type.methods) {
    relocate_attributes(method.attributes);
    relocate_attributes(method.code_attributes);
    method.bytecode = Bytes(packer.relocate_address(method.bytecode.data()), method.bytecode.size());
  }
  if (std::ranges::any_of(field_attributes, [](Attributes attributes) { return attributes.table != nullptr; })) {
    std::ranges::for_each(field_attributes, relocate_attributes);
    type.field_attributes = arena.copy_range(field_attributes).data();
  }
}

}  // namespace tessera::vm
