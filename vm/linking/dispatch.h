// Which method a virtual or interface call runs (JVMS 5.4.6).
#pragma once

#include <vector>

#include "vm/metadata/class.h"
#include "vm/metadata/member_lookup.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {

// Whether a call of `resolved` runs that method for every receiver.
inline bool is_statically_bound(const Method& resolved) { return resolved.dispatch_index == Method::kNotDispatched; }

// The vtable or itable entry, which may be abstract. Null if `receiver` does not implement the interface or the entry
// is not yet selected.
inline Method* try_select_method(const Class& receiver, Method* resolved) {
  if (is_statically_bound(*resolved)) return resolved;
  if (!resolved->holder->is_interface()) return receiver.vtable[resolved->dispatch_index];
  for (const Itable& itable : receiver.itables) {
    if (itable.interface == resolved->holder) {
      return itable.methods[resolved->dispatch_index].load(std::memory_order_acquire);
    }
  }
  return nullptr;
}

// The same, but selects the method if necessary. Null if the call may fail. Callable from any thread; reaches no
// safepoint.
Method* select_method_or_null(const Class& receiver, Method* resolved);

// select_method for the calling instruction in the newest frame of `thread`. Only an interface call requires the
// selected method to be public, so a method that is not public must not be cached under `resolved` for other call
// sites.
Method* select_method_for_caller(Thread& thread, const Class& receiver, Method* resolved);

// The method that `type` selects for `interface_method`, regardless of its access flags, or null.
Method* find_implementation(const Class& type, const Method& interface_method);

// The method that `invokespecial` in `caller_class` runs, for a reference to `resolved` through `owner`.
Method* select_special_method(Thread& thread, const Class& caller_class, const Class& owner, Method* resolved);

// For a call that has entered the abstract method `selected`, whose frame is the newest.
[[noreturn]] void throw_abstract_method(Thread& thread, const Class& receiver, const Method& selected);
[[noreturn]] void throw_missing_interface(Thread& thread, const Class& receiver, const Class& interface);

}  // namespace tessera::vm
