#include "vm/linking/dispatch.h"

#include <algorithm>
#include <format>
#include <string>

#include "vm/bytecode/bytecode.h"
#include "vm/linking/dispatch_tables.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/class_descriptions.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/stack_walk.h"

namespace tessera::vm {
namespace {

// The method that `type` inherits from its superinterfaces, if exactly one maximally specific method is not abstract.
Method* find_default_method(const Class& type, const Method& interface_method) {
  Method* default_method = nullptr;
  for (Method* method : find_maximally_specific_methods(type, {interface_method.name, interface_method.descriptor})) {
    if (method->flags.is_abstract()) continue;
    if (default_method != nullptr) return nullptr;
    default_method = method;
  }
  return default_method;
}

// Throws IncompatibleClassChangeError if `type` inherits several default methods for `interface_method`.
void check_default_conflict(Thread& thread, const Class& type, const Method& interface_method) {
  std::string names;
  for (const Method* method :
       find_maximally_specific_methods(type, {interface_method.name, interface_method.descriptor})) {
    if (!method->flags.is_abstract()) names += std::format(" {}.{}", method->holder->name, method->name);
  }
  if (!names.empty())
    throw_java_exception(thread, "IncompatibleClassChangeError", "Conflicting default methods:" + names);
}

bool is_concrete(const Method* selected) { return selected != nullptr && !selected->flags.is_abstract(); }

// JVMS 5.4.6, with no check of the result. An itable caches only methods that every kind of call may run.
Method* select_unchecked_method(const Class& receiver, Method* resolved) {
  if (receiver.is_interface() && !is_statically_bound(*resolved)) return nullptr;
  if (Method* cached_method = try_select_method(receiver, resolved)) return cached_method;
  auto itable = std::ranges::find(receiver.itables, resolved->holder, &Itable::interface);
  if (itable == receiver.itables.end()) return nullptr;
  Method* selected = find_implementation(receiver, *resolved);
  if (is_concrete(selected) && selected->flags.is_public()) {
    itable->methods[resolved->dispatch_index].store(selected, std::memory_order_release);
  }
  return selected;
}

// Whether an interface call of `resolved` must fail although it selects a method.
bool reduces_access(const Method& selected, const Method& resolved) {
  return resolved.flags.is_public() && !selected.flags.is_public();
}

// `selected` is abstract or null.
[[noreturn]] void throw_missing_implementation(Thread& thread, const Class& receiver, const Method& resolved,
                                               const Method* selected) {
  auto describe_flags = [](const Method& method) { return method.flags.is_abstract() ? "abstract " : ""; };
  std::string message = std::format(
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
      receiver.get_java_name(), describe_flags(resolved), format_method("", resolved.name, resolved.descriptor),
      describe_kind(*resolved.holder), resolved.holder->get_java_name());
  if (selected != nullptr && selected != &resolved) {
    message += std::format(" Selected method is '{}{}'.", describe_flags(*selected), selected->format_name());
  }
  throw_java_exception(thread, "AbstractMethodError", message);
}

// Throws the error of a call that selects `selected`, which is null, abstract or inaccessible.
[[noreturn]] void throw_selection_error(Thread& thread, const Class& receiver, const Method& resolved,
                                        const Method* selected, bool is_interface_call) {
  if (!receiver.is_subtype_of(resolved.holder)) throw_missing_interface(thread, receiver, *resolved.holder);
  if (is_interface_call && selected != nullptr && reduces_access(*selected, resolved)) {
    throw_java_exception(thread, "IllegalAccessError",
                         std::format("'{}'", format_method(receiver.name, selected->name, selected->descriptor)));
  }
  throw_missing_implementation(thread, receiver, resolved, selected);
}

// Whether the newest frame is in an `invokeinterface` or in the equivalent call of a method handle.
bool is_in_interface_call(Thread& thread) {
  bool is_interface_call = false;
  walk_stack(thread, [&](const JavaFrame& frame) {
    const Method& caller = *frame.method;
    if (caller.handle_intrinsic != HandleIntrinsic::kNone) {
      is_interface_call = caller.handle_intrinsic == HandleIntrinsic::kLinkToInterface;
    } else {
      // Compiled code may have inlined the intrinsic.
      Bytecode call = decode_bytecode(caller.bytecode, frame.bci);
      is_interface_call =
          call.op == Op::kInvokeinterface ||
          (call.op == Op::kInvokestatic && caller.holder->pool.get_member(call.operand).name == "linkToInterface");
    }
    return false;
  });
  return is_interface_call;
}

}  // namespace

void throw_missing_interface(Thread& thread, const Class& receiver, const Class& interface) {
  throw_java_exception(thread, "IncompatibleClassChangeError",
                       std::format("Class {} does not implement the requested interface {}", receiver.get_java_name(),
                                   interface.get_java_name()));
}

void throw_abstract_method(Thread& thread, const Class& receiver, const Method& selected) {
  const Method* resolved = nullptr;
  walk_stack(thread, [&](const JavaFrame& frame) {
    if (frame.method == &selected) return true;
    if (frame.method->bytecode.empty()) return false;
    Bytecode call = decode_bytecode(frame.method->bytecode, frame.bci);
    if (call.op == Op::kInvokevirtual) resolved = find_resolved_entry<Method>(*frame.method->holder, call.operand);
    return false;
  });
  // The nearest frame is not the caller if a method handle or the VM made the call.
  bool is_resolved_known = resolved != nullptr && resolved->has_signature_of(selected);
  throw_missing_implementation(thread, receiver, is_resolved_known ? *resolved : selected, &selected);
}

Method* find_implementation(const Class& type, const Method& interface_method) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    Method* method = holder->find_method(interface_method.name, interface_method.descriptor);
    if (method != nullptr && is_virtual(*method)) return method;
  }
  return find_default_method(type, interface_method);
}

Method* select_method_or_null(const Class& receiver, Method* resolved) {
  Method* selected = select_unchecked_method(receiver, resolved);
  return is_concrete(selected) && !reduces_access(*selected, *resolved) ? selected : nullptr;
}

Method* select_method(Thread& thread, const Class& receiver, Method* resolved) {
  Method* selected = select_unchecked_method(receiver, resolved);
  bool is_interface_call = resolved->holder->is_interface();
  if (is_concrete(selected) && !(is_interface_call && reduces_access(*selected, *resolved))) return selected;
  if (selected == nullptr && receiver.is_subtype_of(resolved->holder))
    check_default_conflict(thread, receiver, *resolved);
  throw_selection_error(thread, receiver, *resolved, selected, is_interface_call);
}

Method* select_method_for_caller(Thread& thread, const Class& receiver, Method* resolved) {
  Method* selected = select_unchecked_method(receiver, resolved);
  if (is_concrete(selected) && !reduces_access(*selected, *resolved)) return selected;
  bool is_interface_call = is_in_interface_call(thread);
  if (is_concrete(selected) && !is_interface_call) return selected;
  // As on HotSpot, an interface call reports a conflict as AbstractMethodError, a subclass of the specified error.
  if (selected == nullptr && !is_interface_call) check_default_conflict(thread, receiver, *resolved);
  throw_selection_error(thread, receiver, *resolved, selected, is_interface_call);
}

Method* select_special_method(Thread& thread, const Class& caller_class, const Class& owner, Method* resolved) {
  if (resolved->is_constructor() || resolved->handle_intrinsic != HandleIntrinsic::kNone) return resolved;
  bool is_super_call = !owner.is_interface() && &owner != &caller_class && caller_class.is_subtype_of(&owner);
  const Class& start_class = is_super_call ? *caller_class.super : owner;
  Method* selected = nullptr;
  for (const Class* type = &start_class; type != nullptr && selected == nullptr; type = type->super) {
    Method* method = type->find_method(resolved->name, resolved->descriptor);
    if (method == nullptr || method->is_static()) continue;
    if (type == &start_class || !start_class.is_interface() || method->flags.is_public()) selected = method;
  }
  if (selected == nullptr) selected = find_default_method(start_class, *resolved);
  if (selected == nullptr) check_default_conflict(thread, start_class, *resolved);
  if (!is_concrete(selected)) {
    throw_java_exception(thread, "AbstractMethodError",
                         std::format("'{}'", format_method(owner.name, resolved->name, resolved->descriptor)));
  }
  // A method between `owner` and `caller_class` that does not override `resolved` has no constraints with it yet.
  if (selected != resolved) impose_method_constraints(thread, caller_class, owner, *selected);
  return selected;
}

}  // namespace tessera::vm
