#include "vm/linking/member_names.h"

#include "vm/linking/access.h"
#include "vm/linking/call_sites.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/reference_kinds.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/string_table.h"
#include "vm/runtime/strings.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> member_class{member_name_class, "clazz"};
constinit KnownField<Ref> member_name{member_name_class, "name"};
constinit KnownField<Ref> member_type{member_name_class, "type"};
constinit KnownField<std::int32_t> member_flags{member_name_class, "flags"};

constinit KnownClass method_type_class{"java/lang/invoke/MethodType"};
constinit KnownField<Ref> result_type{method_type_class, "rtype"};
constinit KnownField<Ref> parameter_types{method_type_class, "ptypes"};

// MemberName.flags, beyond the modifiers.
constexpr std::int32_t kIsMethod = 0x10000, kIsConstructor = 0x20000, kIsField = 0x40000, kCallerSensitive = 0x100000,
                       kTrustedFinal = 0x200000, kKindShift = 24;

void set_class_and_flags(Ref member, const Class& holder, std::int32_t flags, ReferenceKind kind) {
  member_class.set_value(member, holder.get_mirror());
  member_flags.set_value(member, flags | kind << kKindShift);
}

// `requested_kind` is the kind of the reference that names `method` through `owner`.
void bind_target(Ref member, const Class& owner, Method* method, ReferenceKind requested_kind) {
  ReferenceKind kind = method->is_static()                                                  ? kInvokeStatic
                       : is_statically_bound(*method) || requested_kind == kInvokeSpecial   ? kInvokeSpecial
                       : method->holder->is_interface() && requested_kind != kInvokeVirtual ? kInvokeInterface
                                                                                            : kInvokeVirtual;
  member_method.set_value(member, method);
  // A virtual call needs a class, also for a method that the class inherits from an interface.
  set_class_and_flags(member, kind == kInvokeVirtual && method->holder->is_interface() ? owner : *method->holder,
                      method->flags.bits | (method->is_constructor() ? kIsConstructor : kIsMethod) |
                          (method->is_caller_sensitive ? kCallerSensitive : 0),
                      kind);
}

void bind_target(Ref member, Field* field, bool is_setter) {
  ReferenceKind kind =
      field->flags.is_static() ? (is_setter ? kPutStatic : kGetStatic) : (is_setter ? kPutField : kGetField);
  member_field.set_value(member, field);
  set_class_and_flags(member, *field->holder,
                      field->flags.bits | kIsField | (is_trusted_final(*field) ? kTrustedFinal : 0), kind);
}

// `type` is a MethodType, a Class, or a String that is already a descriptor.
std::string to_descriptor(Thread& thread, Ref type) {
  if (string_class.has_instance(type)) return to_modified_utf8(type);
  if (class_class.has_instance(type)) return get_mirrored_class(type)->get_descriptor();
  if (!method_type_class.has_instance(type)) throw_java_exception(thread, "InternalError", "unrecognized member type");
  std::string descriptor = "(";
  Ref parameters = parameter_types.get_value(type);
  for (std::int32_t index = 0; index < parameters.get_length(); ++index) {
    descriptor += get_mirrored_class(load_element(thread, parameters, index))->get_descriptor();
  }
  return descriptor + ')' + get_mirrored_class(result_type.get_value(type))->get_descriptor();
}

Method* resolve_member_method(Thread& thread, Class* caller, Class* owner, NameAndType member, ReferenceKind kind) {
  check_owner_kind(thread, *owner, kind);
  Method* method = require_method(thread, owner, member);
  if (caller != nullptr) check_method_access(thread, *caller, *owner, *method);
  check_method_kind(thread, *method, kind);
  if (method->is_class_initializer()) throw_java_exception(thread, "NoSuchMethodError", member.name);
  return kind == kInvokeSpecial ? select_special_method(thread, caller != nullptr ? *caller : *owner, *owner, method)
                                : method;
}

}  // namespace

void bind_member_name(Ref member, Method* method) { bind_target(member, *method->holder, method, kInvokeInterface); }
void bind_member_name(Ref member, Field* field) { bind_target(member, field, false); }

bool try_resolve_member_name(Thread& thread, Handle member, Class* caller, bool has_constraints, bool is_speculative) {
  if (member_method.get_value(*member) != nullptr) return true;
  Class* owner = get_mirrored_class(member_class.get_value(*member));
  if (owner == nullptr || !member_name.get_value(*member) || !member_type.get_value(*member)) {
    throw_java_exception(thread, "IllegalArgumentException", "nothing to resolve");
  }
  if (owner->is_primitive() || owner->is_array()) owner = object_class.get_class(thread);
  link_class(thread, owner);
  std::string name = to_modified_utf8(member_name.get_value(*member));
  std::string descriptor = to_descriptor(thread, member_type.get_value(*member));
  NameAndType signature{name, descriptor};
  auto requested_kind = static_cast<ReferenceKind>(member_flags.get_value(*member) >> kKindShift & 0xf);

  bool is_field = (member_flags.get_value(*member) & kIsField) != 0;
  // Fast path: the common result of a speculative lookup, returned without creating an exception.
  if (is_speculative && !is_field && look_up_method(owner, signature) == nullptr) return false;

  bool is_resolved = try_run_action([&] {
    if (is_field) {
      // MethodHandles.Lookup checks a field's access and whether it is static.
      Field* field = require_field(thread, owner, signature);
      if (has_constraints) impose_field_constraints(thread, *caller, *field);
      bind_target(*member, field, requested_kind == kPutField || requested_kind == kPutStatic);
    } else {
      Method* method = resolve_member_method(thread, caller, owner, signature, requested_kind);
      if (has_constraints) impose_method_constraints(thread, *caller, *owner, *method);
      bind_target(*member, *owner, method, requested_kind);
    }
  });
  if (!is_resolved && !(is_speculative && is_throwable_instance(thread.pending_exception, "LinkageError")))
    throw JavaThrow{};
  thread.take_exception();
  return is_resolved;
}

Ref describe_member_for_assertions(Thread& thread, Handle member) {
  std::int32_t flags = member_flags.get_value(*member);
  std::int32_t kind = flags >> kKindShift & 0xf;
  bool is_field = (flags & kIsField) != 0;
  std::int64_t index = is_field                                             ? member_field.get_value(*member)->offset
                       : kind == kInvokeVirtual || kind == kInvokeInterface ? 0
                                                                            : -1L;
  return build_array(thread, object_class.get_class(thread), 2, [&](std::size_t element_index) {
    return element_index == 0 ? box_value(thread, Type::kLong, index)
           : is_field         ? member_class.get_value(*member)
                              : *member;
  });
}

void expand_member_name(Thread& thread, Handle member) {
  if (member_method.get_value(*member) == nullptr) return;
  NameAndType signature =
      (member_flags.get_value(*member) & kIsField) != 0
          ? NameAndType{member_field.get_value(*member)->name, member_field.get_value(*member)->descriptor}
          : NameAndType{member_method.get_value(*member)->name, member_method.get_value(*member)->descriptor};
  if (!member_name.get_value(*member)) member_name.set_value(member, intern_java_string(thread, signature.name));
  if (!member_type.get_value(*member)) member_type.set_value(member, new_string(thread, signature.descriptor));
}

}  // namespace tessera::vm
