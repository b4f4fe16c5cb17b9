// A member's `slot` is its index in its class's methods or fields.
#include "vm/linking/reflected_members.h"

#include <vector>

#include "vm/linking/loading.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/attribute_values.h"

namespace tessera::vm {

namespace {

// The flags that the class file format defines.
constexpr int kMethodModifiers = 0x1dff;
constexpr int kFieldModifiers = 0x50df;

// The fields that the three kinds of member each declare for themselves.
struct MemberFields {
  constexpr explicit MemberFields(const KnownClass& type)
      : type(type),
        holder(type, "clazz"),
        slot(type, "slot"),
        modifiers(type, "modifiers"),
        signature(type, "signature"),
        annotations(type, "annotations") {}

  const KnownClass& type;
  KnownField<Ref> holder;
  KnownField<std::int32_t> slot;
  KnownField<std::int32_t> modifiers;
  KnownField<Ref> signature;
  KnownField<Ref> annotations;
};

struct ExecutableFields : MemberFields {
  constexpr explicit ExecutableFields(const KnownClass& type)
      : MemberFields(type),
        parameter_types(type, "parameterTypes"),
        exception_types(type, "exceptionTypes"),
        parameter_annotations(type, "parameterAnnotations") {}

  KnownField<Ref> parameter_types;
  KnownField<Ref> exception_types;
  KnownField<Ref> parameter_annotations;
};

constinit KnownClass method_class{"java/lang/reflect/Method"};
constinit ExecutableFields method_fields{method_class};
constinit KnownField<Ref> method_name{method_class, "name"};
constinit KnownField<Ref> method_return_type{method_class, "returnType"};
constinit KnownField<Ref> method_annotation_default{method_class, "annotationDefault"};

constinit KnownClass constructor_class{"java/lang/reflect/Constructor"};
constinit ExecutableFields constructor_fields{constructor_class};

constinit KnownClass field_class{"java/lang/reflect/Field"};
constinit MemberFields field_fields{field_class};
constinit KnownField<Ref> field_name{field_class, "name"};
constinit KnownField<Ref> field_type{field_class, "type"};
constinit KnownField<bool> field_trusted_final{field_class, "trustedFinal"};

const ExecutableFields& get_executable_fields(Ref executable) {
  return method_class.has_instance(executable) ? method_fields : constructor_fields;
}

template <class Member>
Ref new_member(Thread& thread, const MemberFields& fields, const Member& member, std::int32_t slot, int modifier_mask) {
  const Class& holder = *member.holder;
  Local object(thread, new_instance(thread, fields.type.get_initialized_class(thread)));
  fields.holder.set_value(object, holder.get_mirror());
  fields.slot.set_value(object, slot);
  fields.modifiers.set_value(object, member.flags.bits & modifier_mask);
  fields.signature.set_value(object, get_generic_signature(thread, holder, get_attributes(member)));
  fields.annotations.set_value(object, copy_attribute_bytes(thread, holder, get_attributes(member), kAnnotations));
  return *object;
}

Ref new_parameter_types(Thread& thread, const Method& method) {
  std::vector<Class*> types;
  for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    types.push_back(load_descriptor_class(thread, method.holder, parameter));
  });
  return new_class_array(thread, types);
}

Ref new_exception_types(Thread& thread, const Method& method) {
  const ConstantPool& pool = method.holder->pool;
  std::vector<Class*> types;
  for (unsigned index : parse_index_list(method.attributes.find_attribute(pool, "Exceptions"))) {
    types.push_back(resolve_class(thread, method.holder, index));
  }
  return new_class_array(thread, types);
}

}  // namespace

Ref get_reflected_parameter_types(Ref executable) {
  return get_executable_fields(executable).parameter_types.get_value(executable);
}

Method* get_reflected_method(Ref executable) {
  const ExecutableFields& fields = get_executable_fields(executable);
  return &get_mirrored_class(fields.holder.get_value(executable))->methods[fields.slot.get_value(executable)];
}

Field* get_reflected_field(Ref field) {
  return &get_mirrored_class(field_fields.holder.get_value(field))->fields[field_fields.slot.get_value(field)];
}

Ref new_reflected_method(Thread& thread, Method* method) {
  Class* holder = method->holder;
  const ExecutableFields& fields = method->is_constructor() ? constructor_fields : method_fields;
  Local object(thread, new_member(thread, fields, *method, method - holder->methods.data(), kMethodModifiers));
  fields.parameter_types.set_value(object, new_parameter_types(thread, *method));
  fields.exception_types.set_value(object, new_exception_types(thread, *method));
  fields.parameter_annotations.set_value(
      object, copy_attribute_bytes(thread, *holder, method->attributes, "RuntimeVisibleParameterAnnotations"));
  if (!method->is_constructor()) {
    method_name.set_value(object, intern_java_string(thread, method->name));
    method_return_type.set_value(
        object, load_descriptor_class(thread, holder, get_return_descriptor(method->descriptor))->get_mirror());
    method_annotation_default.set_value(object,
                                        copy_attribute_bytes(thread, *holder, method->attributes, "AnnotationDefault"));
  }
  return *object;
}

Ref new_reflected_field(Thread& thread, Field* field) {
  Class* holder = field->holder;
  Local object(thread, new_member(thread, field_fields, *field, field - holder->fields.data(), kFieldModifiers));
  field_name.set_value(object, intern_java_string(thread, field->name));
  field_type.set_value(object, load_descriptor_class(thread, holder, field->descriptor)->get_mirror());
  field_trusted_final.set_value(object, is_trusted_final(*field));
  return *object;
}

}  // namespace tessera::vm
