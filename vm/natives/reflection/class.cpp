// The natives of java.lang.Class that describe the class itself, and Reflection's.
#include "vm/binding/native.h"
#include "vm/linking/access.h"
#include "vm/linking/mirrors.h"
#include "vm/runtime/attribute_values.h"
#include "vm/runtime/stack_walk.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> mirror_name{class_class, "name"};

bool has_instance(Class* self, Ref object) { return is_instance(object, self); }

bool is_assignable_from(Thread& thread, Class* self, Class* other) {
  if (other == nullptr) throw_java_exception(thread, "NullPointerException");
  return self->is_assignable_from(other);
}

bool is_interface(Class* self) { return self->is_interface(); }
bool is_array(Class* self) { return self->is_array(); }
bool is_primitive(Class* self) { return self->is_primitive(); }
bool is_hidden(Class* self) { return self->is_hidden; }
bool is_record(Class* self) { return self->is_record; }
Class* get_superclass(Class* self) { return self->is_interface() ? nullptr : self->super; }
Ref get_interfaces(Thread& thread, Class* self) { return new_class_array(thread, self->interfaces); }
Ref get_mirror_protection_domain(Ref self) { return mirror_protection_domain.get_value(self); }

Ref init_class_name(Thread& thread, Class* self) {
  Ref name = intern_java_string(thread, self->get_java_name());
  mirror_name.set_value(self->get_mirror(), name);
  return name;
}

Ref get_signers(Thread& thread, Ref self) {
  Local stored_signers(thread, mirror_signers.get_value(self));
  return stored_signers ? clone_object(thread, stored_signers) : Ref{};
}

void set_signers(Class* self, Ref signers) {
  if (!self->is_array() && !self->is_primitive()) mirror_signers.set_value(self->get_mirror(), signers);
}

Ref get_class_signature(Thread& thread, Class* self) { return get_generic_signature(thread, *self, self->attributes); }
Ref get_raw_annotations(Thread& thread, Class* self) {
  return copy_attribute_bytes(thread, *self, self->attributes, kAnnotations);
}
Ref get_raw_type_annotations(Thread& thread, Class* self) {
  return copy_attribute_bytes(thread, *self, self->attributes, kTypeAnnotations);
}

// Frame 0 is getCallerClass and frame 1 is the caller-sensitive method.
Class* get_caller_class(Thread& thread) {
  int depth = 0;
  bool is_caller_sensitive = false;
  Class* caller = nullptr;
  walk_stack(thread, [&](const JavaFrame& frame) {
    if (depth == 1) is_caller_sensitive = frame.method->is_caller_sensitive;
    if (depth++ > 1 && !is_reflection_frame(*frame.method)) caller = frame.method->holder;
    return caller == nullptr;
  });
  if (!is_caller_sensitive)
    throw_java_exception(thread, "InternalError", "CallerSensitive annotation expected at frame 1");
  return caller;
}

std::int32_t get_class_access_flags(Class* type) {
  if (type->is_primitive()) return AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kAbstract;
  return type->flags.bits & ~AccessFlags::kModule;
}

bool are_nest_mates(Thread& thread, Class* first, Class* second) {
  return resolve_nest_host(thread, first) == resolve_nest_host(thread, second);
}

const NativeTable kClassNatives{"java/lang/Class",
                                {
                                    make_native<do_nothing>("registerNatives"),
                                    make_native<has_instance>("isInstance"),
                                    make_native<is_assignable_from>("isAssignableFrom"),
                                    make_native<is_interface>("isInterface"),
                                    make_native<is_array>("isArray"),
                                    make_native<is_primitive>("isPrimitive"),
                                    make_native<is_hidden>("isHidden"),
                                    make_native<is_record>("isRecord0"),
                                    make_native<get_superclass>("getSuperclass"),
                                    make_native<get_interfaces>("getInterfaces0"),
                                    make_native<get_mirror_protection_domain>("getProtectionDomain0"),
                                    make_native<init_class_name>("initClassName"),
                                    make_native<get_signers>("getSigners"),
                                    make_native<set_signers>("setSigners"),
                                    make_native<get_class_signature>("getGenericSignature0"),
                                    make_native<get_raw_annotations>("getRawAnnotations"),
                                    make_native<get_raw_type_annotations>("getRawTypeAnnotations"),
                                }};
const NativeTable kReflectionNatives{"jdk/internal/reflect/Reflection",
                                     {
                                         make_native<get_caller_class>("getCallerClass"),
                                         make_native<get_class_access_flags>("getClassAccessFlags"),
                                         make_native<are_nest_mates>("areNestMates"),
                                     }};

}  // namespace
}  // namespace tessera::vm
