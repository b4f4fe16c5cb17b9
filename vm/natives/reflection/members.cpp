// The natives that list the Method, Constructor, Field, Parameter and RecordComponent objects of a class.

#include <format>

#include "vm/binding/native.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loading.h"
#include "vm/linking/reflected_members.h"
#include "vm/natives/reflection/members.h"
#include "vm/runtime/attribute_values.h"

namespace tessera::vm {
namespace {

constinit KnownClass method_class{"java/lang/reflect/Method"};
constinit KnownClass constructor_class{"java/lang/reflect/Constructor"};
constinit KnownClass field_class{"java/lang/reflect/Field"};

constinit KnownClass parameter_class{"java/lang/reflect/Parameter"};
constinit KnownMethod parameter_constructor{parameter_class, "<init>",
                                            "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V"};

constinit KnownClass component_class{"java/lang/reflect/RecordComponent"};
constinit KnownField<Ref> component_holder{component_class, "clazz"};
constinit KnownField<Ref> component_name{component_class, "name"};
constinit KnownField<Ref> component_type{component_class, "type"};
constinit KnownField<Ref> component_accessor{component_class, "accessor"};
constinit KnownField<Ref> component_signature{component_class, "signature"};
constinit KnownField<Ref> component_annotations{component_class, "annotations"};
constinit KnownField<Ref> component_type_annotations{component_class, "typeAnnotations"};

Ref get_declared_field_objects(Thread& thread, Class* self, bool public_only) {
  link_class(thread, self);
  std::vector<Field*> selected_members;
  for (Field& field : self->get_declared_fields()) {
    if (!public_only || field.flags.is_public()) selected_members.push_back(&field);
  }
  return build_array(thread, field_class.get_class(thread), selected_members.size(),
                     [&](std::size_t index) { return new_reflected_field(thread, selected_members[index]); });
}

template <bool kConstructors>
Ref get_declared_executables(Thread& thread, Class* self, bool public_only) {
  link_class(thread, self);
  std::vector<Method*> selected_members;
  for (Method& method : self->methods) {
    if (method.is_class_initializer() || method.is_constructor() != kConstructors) continue;
    if (!public_only || method.flags.is_public()) selected_members.push_back(&method);
  }
  return build_array(thread, (kConstructors ? constructor_class : method_class).get_class(thread),
                     selected_members.size(),
                     [&](std::size_t index) { return new_reflected_method(thread, selected_members[index]); });
}

// Reads one component of a Record attribute.
Ref new_record_component(Thread& thread, Class* record, ByteReader& reader) {
  std::string_view name = record->pool.get_utf8(reader.consume_u2());
  std::string_view descriptor = record->pool.get_utf8(reader.consume_u2());
  Attributes attributes{reader.get_remaining_bytes().data()};
  for (unsigned remaining_count = reader.consume_u2(); remaining_count > 0; --remaining_count) {
    reader.consume_u2();
    reader.read_bytes(reader.consume_u4());
  }
  Local object(thread, new_instance(thread, component_class.get_initialized_class(thread)));
  component_holder.set_value(object, record->get_mirror());
  component_name.set_value(object, intern_java_string(thread, name));
  component_type.set_value(object, load_descriptor_class(thread, record, descriptor)->get_mirror());
  if (Method* accessor = record->find_method(name, std::format("(){}", descriptor))) {
    component_accessor.set_value(object, new_reflected_method(thread, accessor));
  }
  component_signature.set_value(object, get_generic_signature(thread, *record, attributes));
  component_annotations.set_value(object, copy_attribute_bytes(thread, *record, attributes, kAnnotations));
  component_type_annotations.set_value(object, copy_attribute_bytes(thread, *record, attributes, kTypeAnnotations));
  return *object;
}

Ref get_record_components(Thread& thread, Class* self) {
  if (!self->is_record) return {};
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): is_record implies the attribute
  ByteReader reader(*self->find_attribute("Record"));
  return build_array(thread, component_class.get_class(thread), reader.consume_u2(),
                     [&](std::size_t) { return new_record_component(thread, self, reader); });
}

// Java turns IllegalArgumentException into MalformedParametersException.
Ref get_parameters(Thread& thread, Handle executable) {
  const Method& method = *get_reflected_method(*executable);
  const ConstantPool& pool = method.holder->pool;
  std::optional<Bytes> table = method.attributes.find_attribute(pool, "MethodParameters");
  if (!table) return {};
  if (table->empty() || table->size() != 1 + 4U * table->front()) {
    throw_java_exception(thread, "IllegalArgumentException", "Wrong length of the MethodParameters attribute");
  }
  return build_array(thread, parameter_class.get_class(thread), table->front(), [&](std::size_t index) {
    const std::uint8_t* entry = &(*table)[1 + 4 * index];
    unsigned name_index = read_u2(entry);
    if (name_index != 0) require_constant(thread, pool, name_index, {Tag::kUtf8});
    Local name(thread, name_index != 0 ? intern_java_string(thread, pool.get_utf8(name_index)) : Ref{});
    return parameter_constructor.construct_object(thread, name, std::int32_t{read_u2(entry + 2)}, executable,
                                                  static_cast<std::int32_t>(index));
  });
}

template <auto kGetMember>
Ref get_type_annotation_bytes(Thread& thread, Ref object) {
  const auto& member = *kGetMember(object);
  return copy_attribute_bytes(thread, *member.holder, get_attributes(member), kTypeAnnotations);
}

const NativeTable kClassNatives{"java/lang/Class",
                                {
                                    make_native<get_declared_field_objects>("getDeclaredFields0"),
                                    make_native<get_declared_executables<false>>("getDeclaredMethods0"),
                                    make_native<get_declared_executables<true>>("getDeclaredConstructors0"),
                                    make_native<get_record_components>("getRecordComponents0"),
                                }};
const NativeTable kExecutableNatives{
    "java/lang/reflect/Executable",
    {
        make_native<get_parameters>("getParameters0"),
        make_native<get_type_annotation_bytes<get_reflected_method>>("getTypeAnnotationBytes0"),
    }};
const NativeTable kFieldNatives{
    "java/lang/reflect/Field",
    {make_native<get_type_annotation_bytes<get_reflected_field>>("getTypeAnnotationBytes0")}};

}  // namespace

}  // namespace tessera::vm
