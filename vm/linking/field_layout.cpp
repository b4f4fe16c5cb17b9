#include "vm/linking/field_layout.h"

#include <algorithm>
#include <vector>

#include "vm/runtime/loader.h"

namespace tessera::vm {
namespace {

// Assigns each offset to the widest field that is aligned there, so narrow fields fill the gaps. Returns the end
// offset.
std::uint32_t pack_fields(const std::vector<Field*>& fields, std::uint32_t offset) {
  std::size_t next_index_by_shift[4] = {};
  for (std::size_t remaining_count = fields.size(); remaining_count > 0;) {
    int shift = std::min(std::countr_zero(offset), 3);
    for (; shift >= 0; --shift) {
      std::size_t& next_index = next_index_by_shift[shift];
      while (next_index < fields.size() && static_cast<int>(get_size_shift(fields[next_index]->type)) != shift)
        ++next_index;
      if (next_index == fields.size()) continue;
      fields[next_index++]->offset = offset;
      --remaining_count;
      break;
    }
    offset += 1U << std::max(shift, 0);
  }
  return offset;
}

bool is_boot_class_named(const Class& type, std::string_view name) {
  return type.loader->is_boot() && type.name == name;
}

}  // namespace

void lay_out_instance_fields(Class& type) {
  std::vector<Field*> fields;
  for (bool is_reference_pass : {true, false}) {
    for (Field& field : type.fields) {
      if (!field.flags.is_static() && (field.type == Type::kRef) == is_reference_pass) fields.push_back(&field);
    }
  }
  // A mirror starts with the two counts that describe its statics.
  std::uint32_t start_offset = is_boot_class_named(type, "java/lang/Class") ? gc::kMirrorRefCountOffset + 4
                               : type.super != nullptr                      ? type.super->fields_end_offset
                                                                            : gc::kHeaderBytes;
  type.fields_end_offset = pack_fields(fields, start_offset);
  type.instance_bytes = gc::align_object_size(type.fields_end_offset);
}

StaticsLayout lay_out_static_fields(Class& type, std::uint32_t start_offset) {
  std::uint32_t ref_count = 0;
  std::vector<Field*> primitive_fields;
  for (Field& field : type.fields) {
    if (!field.flags.is_static()) continue;
    if (field.type == Type::kRef) {
      field.offset = start_offset + ref_count++ * sizeof(Ref);
    } else {
      primitive_fields.push_back(&field);
    }
  }
  std::uint32_t end_offset = pack_fields(primitive_fields, start_offset + ref_count * sizeof(Ref));
  return {ref_count, static_cast<std::uint32_t>(gc::align_object_size(end_offset - start_offset) / 8)};
}

bool register_class_layout(Class& type) {
  gc::LayoutDescription layout;
  layout.host_class = &type;
  layout.mirror_slot = type.metaspace->is_permanent() ? nullptr : type.mirror_slot;
  std::vector<std::uint32_t> ref_offsets;
  if (type.is_array()) {
    layout.shape = type.component->is_primitive() ? gc::Shape::kPrimitiveArray : gc::Shape::kRefArray;
    layout.fixed_bytes = gc::kArrayBase;
    layout.element_shift = get_size_shift(type.component->type);
  } else {
    layout.fixed_bytes = type.instance_bytes;
    layout.reference_kind = type.reference_kind;
    bool is_reference = type.reference_kind != gc::ReferenceKind::kNone;
    if (is_reference) layout.shape = gc::Shape::kReference;
    if (is_boot_class_named(type, "java/lang/Class")) {
      layout.shape = gc::Shape::kMirror;
      layout.element_shift = 3;
    }
    for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        bool is_referent_or_discovered =
            is_reference && (field.offset == gc::kReferentOffset || field.offset == gc::kDiscoveredOffset);
        if (field.type == Type::kRef && !field.flags.is_static() && !is_referent_or_discovered)
          ref_offsets.push_back(field.offset);
      }
    }
    std::ranges::sort(ref_offsets);
    layout.ref_offsets = ref_offsets;
  }
  type.id = gc::register_layout(layout);
  return type.id != ClassId{};
}

}  // namespace tessera::vm
