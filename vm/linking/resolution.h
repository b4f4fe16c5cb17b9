// From symbolic references to classes, fields and methods (JVMS 5.4.3). Failures are thrown as linkage errors.
#pragma once

#include "vm/metadata/class.h"
#include "vm/metadata/member_lookup.h"
#include "vm/metadata/reference_kinds.h"

namespace tessera::vm {

// Resolve the constant pool entry of `referrer` at `index`. Both results and failures are cached.
Class* resolve_class(Thread& thread, Class* referrer, unsigned index);
Field* resolve_field(Thread& thread, Class* referrer, unsigned index);
// Also checks that an invocation of `kind` can use the entry and the method.
Method* resolve_method(Thread& thread, Class* referrer, unsigned index, ReferenceKind kind);

// The resolved value of the entry at `index` (a Class, Field or Method), or null. Callable from any thread at any time.
template <class T>
T* find_resolved_entry(const Class& referrer, unsigned index) {
  void* entry = referrer.pool.resolved[index].load(std::memory_order_acquire);
  return (reinterpret_cast<std::uintptr_t>(entry) & 1) != 0 ? nullptr : static_cast<T*>(entry);
}

// look_up_non_polymorphic_method, extended to signature-polymorphic methods. Reaches no safepoint.
Method* look_up_method(Class* owner, NameAndType member);

// look_up_field and look_up_method, but these throw NoSuchFieldError and NoSuchMethodError.
Field* require_field(Thread& thread, Class* owner, NameAndType member);
Method* require_method(Thread& thread, Class* owner, NameAndType member);

// These throw IncompatibleClassChangeError if an invocation of `kind` cannot name `owner`, or cannot call `method`.
void check_owner_kind(Thread& thread, const Class& owner, ReferenceKind kind);
void check_method_kind(Thread& thread, const Method& method, ReferenceKind kind);

}  // namespace tessera::vm
