// java.lang.invoke.MemberName: how Java's method handles name the VM's methods and fields.
#pragma once

#include "vm/runtime/well_known.h"

namespace tessera::vm {

inline constinit KnownClass member_name_class{"java/lang/invoke/MemberName"};
inline constinit KnownClass method_handle_class{"java/lang/invoke/MethodHandle"};
inline constinit KnownClass lambda_form_class{"java/lang/invoke/LambdaForm"};

// Injected, and set once: the Method or Field of a resolved MemberName, whose `clazz` keeps it loaded.
inline constinit KnownField<Method*> member_method{member_name_class, "vmTarget"};
inline constinit KnownField<Field*> member_field{member_name_class, "vmTarget"};
inline constinit KnownField<Ref> handle_form{method_handle_class, "form"};
inline constinit KnownField<Ref> form_entry{lambda_form_class, "vmentry"};

// The method that invokeBasic runs for `handle`.
inline Method* get_handle_entry(Ref handle) {
  return member_method.get_value(form_entry.get_value(handle_form.get_value(handle)));
}

// These set the target, `clazz` and `flags`, and reach no safepoint.
void bind_member_name(Ref member, Method* method);
void bind_member_name(Ref member, Field* field);

// MethodHandleNatives.resolve and expand. A null `caller` has access to every method. Loader constraints are imposed if
// `has_constraints`. If `is_speculative`, a failure returns false instead of throwing a LinkageError.
bool try_resolve_member_name(Thread& thread, Handle member, Class* caller, bool has_constraints, bool is_speculative);
void expand_member_name(Thread& thread, Handle member);
// getMemberVMInfo, which only -esa calls: {a field offset or a dispatch index, the field's class or the member}.
Ref describe_member_for_assertions(Thread& thread, Handle member);

}  // namespace tessera::vm
