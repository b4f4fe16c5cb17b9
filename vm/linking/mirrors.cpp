#include "vm/linking/mirrors.h"

#include "vm/linking/constants.h"
#include "vm/linking/field_layout.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/modules.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> mirror_loader{class_class, "classLoader"};
constinit KnownField<Ref> mirror_component{class_class, "componentType"};
constinit KnownField<Ref> mirror_class_data{class_class, "classData"};

}  // namespace

Ref create_mirror(Thread& thread, Class& type, Handle protection_domain, Handle class_data) {
  const Class& mirror_type = *class_class.get_class(thread);
  StaticsLayout statics = lay_out_static_fields(type, mirror_type.instance_bytes);
  Ref mirror = allocate_object(thread, gc::Header::make_initial(mirror_type.id),
                               mirror_type.instance_bytes + 8 * statics.word_count,
                               static_cast<std::int32_t>(statics.word_count));
  mirror.get_field<std::uint32_t>(gc::kMirrorRefCountOffset) = statics.ref_count;
  mirror_class.set_value(mirror, &type);
  mirror_loader.set_value(mirror, type.loader->get_object());
  mirror_module.set_value(mirror, get_module_object(type));
  mirror_protection_domain.set_value(mirror, *protection_domain);
  mirror_class_data.set_value(mirror, *class_data);
  if (type.is_array()) mirror_component.set_value(mirror, type.component->get_mirror());
  return mirror;
}

void initialize_constant_statics(Thread& thread, Class& type) {
  for (const Field& field : type.get_declared_fields()) {
    unsigned index = field.constant_value_index;
    if (index == 0) continue;
    Value value =
        field.type == Type::kRef ? *resolve_object_constant(thread, &type, index) : type.pool.get_number(index);
    store_value(thread, type.get_mirror(), field.offset, field.type, value);
  }
}

}  // namespace tessera::vm
