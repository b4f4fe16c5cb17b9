#include "vm/linking/resolution.h"

#include <format>

#include "vm/linking/access.h"
#include "vm/linking/call_sites.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/loading.h"
#include "vm/linking/package_access.h"
#include "vm/linking/pool_entries.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/exceptions.h"

namespace tessera::vm {
namespace {

Method* look_up_polymorphic_method(Class& owner, NameAndType member) {
  if (!owner.name.starts_with("java/lang/invoke/")) return nullptr;
  for (Method& method : owner.methods) {
    if (method.name != member.name || !is_signature_polymorphic(method)) continue;
    Method* intrinsic = get_or_create_handle_intrinsic(member);
    return intrinsic != nullptr ? intrinsic : &method;
  }
  return nullptr;
}

// The class that a method entry names. It must be an interface if and only if the entry is an InterfaceMethodref.
Class* resolve_method_owner(Thread& thread, Class* referrer, unsigned index, ReferenceKind kind) {
  Class* owner = resolve_class(thread, referrer, referrer->pool.get_first_operand(index));
  check_owner_kind(thread, *owner, kind);
  if (owner->is_interface() != (referrer->pool.get_tag(index) == Tag::kInterfaceMethodRef)) {
    NameAndType member = referrer->pool.get_member(index);
    throw_java_exception(
        thread, "IncompatibleClassChangeError",
        std::format("Method '{}' must be {} constant", format_method(owner->name, member.name, member.descriptor),
                    owner->is_interface() ? "InterfaceMethodref" : "Methodref"));
  }
  return owner;
}

}  // namespace

Class* resolve_class(Thread& thread, Class* referrer, unsigned index) {
  return static_cast<Class*>(resolve_entry(thread, referrer, index, [&] {
    // No loader can find a hidden class by name, but within that class its own name denotes it.
    if (referrer->pool.get_text(index) == referrer->pool.get_text(referrer->this_index)) return referrer;
    Class* type = load_class(thread, *referrer->loader, referrer->pool.get_text(index));
    check_package_access(thread, *referrer->loader, referrer, *type);
    check_class_access(thread, *referrer, *type);
    return type;
  }));
}

Method* look_up_method(Class* owner, NameAndType member) {
  Method* method = look_up_non_polymorphic_method(owner, member);
  // A signature-polymorphic method takes precedence, unless a subclass of its holder declares `method`.
  for (Class* type = owner; type != nullptr; type = type->super) {
    if (Method* polymorphic_method = look_up_polymorphic_method(*type, member)) return polymorphic_method;
    if (method != nullptr && method->holder == type) break;
  }
  return method;
}

Field* require_field(Thread& thread, Class* owner, NameAndType member) {
  Field* field = look_up_field(owner, member);
  if (field == nullptr) throw_java_exception(thread, "NoSuchFieldError", member.name);
  return field;
}

Method* require_method(Thread& thread, Class* owner, NameAndType member) {
  if (Method* method = look_up_method(owner, member)) return method;
  bool is_superclass_constructor = false;
  for (const Class* type = owner; type != nullptr && member.name == "<init>"; type = type->super) {
    is_superclass_constructor |= type->find_method(member.name, member.descriptor) != nullptr;
  }
  throw_java_exception(thread, "NoSuchMethodError",
                       is_superclass_constructor
                           ? std::format("{}: method '{}' not found", owner->get_java_name(),
                                         format_method("", member.name, member.descriptor))
                           : std::format("'{}'", format_method(owner->name, member.name, member.descriptor)));
}

void check_owner_kind(Thread& thread, const Class& owner, ReferenceKind kind) {
  if (kind != (owner.is_interface() ? kInvokeVirtual : kInvokeInterface)) return;
  throw_java_exception(thread, "IncompatibleClassChangeError",
                       owner.is_interface()
                           ? std::format("Found interface {}, but class was expected", owner.get_java_name())
                           : std::format("Found class {}, but interface was expected", owner.get_java_name()));
}

void check_method_kind(Thread& thread, const Method& method, ReferenceKind kind) {
  if (method.is_static() == (kind == kInvokeStatic)) return;
  const char* expectation = kind == kInvokeStatic      ? "Expected static"
                            : kind == kInvokeInterface ? "Expected instance not static"
                                                       : "Expecting non-static";
  throw_java_exception(thread, "IncompatibleClassChangeError",
                       std::format("{} method '{}'", expectation, method.format_name()));
}

Field* resolve_field(Thread& thread, Class* referrer, unsigned index) {
  return static_cast<Field*>(resolve_entry(thread, referrer, index, [&] {
    Class* owner = resolve_class(thread, referrer, referrer->pool.get_first_operand(index));
    Field* field = require_field(thread, owner, referrer->pool.get_member(index));
    check_field_access(thread, *referrer, *owner, *field);
    impose_field_constraints(thread, *referrer, *field);
    return field;
  }));
}

Method* resolve_method(Thread& thread, Class* referrer, unsigned index, ReferenceKind kind) {
  Class* owner = resolve_method_owner(thread, referrer, index, kind);
  auto* resolved = static_cast<Method*>(resolve_entry(thread, referrer, index, [&] {
    Method* method = require_method(thread, owner, referrer->pool.get_member(index));
    check_method_access(thread, *referrer, *owner, *method);
    impose_method_constraints(thread, *referrer, *owner, *method);
    return method;
  }));
  check_method_kind(thread, *resolved, kind);
  return resolved;
}

}  // namespace tessera::vm
