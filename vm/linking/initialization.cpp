#include "vm/linking/initialization.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/mutex.h"
#include "vm/config/runtime_state.h"
#include "vm/config/vm_flags.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/mirrors.h"
#include "vm/linking/recorded_errors.h"
#include "vm/linking/recursion.h"
#include "vm/runtime/loader.h"
#include "vm/verifier/verifier.h"

namespace tessera::vm {
namespace {

// One lock serves every class: it is held only while a state changes.
auto& state_mutex = *new base::Mutex<base::LockRank::kClassInitialization>;
auto& state_changed = *new std::condition_variable_any;

bool needs_verification(const Class& type) {
  if (type.is_magic_accessor) return false;
  return type.loader->is_boot() ? *flags::BytecodeVerificationLocal && runtime.is_booted
                                : *flags::BytecodeVerificationRemote;
}

// Waits for any other thread's initialization of `type`. Returns kLinked if this thread must now initialize it.
ClassState claim_initialization(Thread& thread, Class& type) {
  gc::BlockedScope blocked_scope(thread);
  std::unique_lock guard(state_mutex);
  state_changed.wait(guard,
                     [&] { return type.state != ClassState::kInitializing || type.initializing_thread == &thread; });
  ClassState previous_state = type.state;
  if (previous_state == ClassState::kLinked) {
    type.state = ClassState::kInitializing;
    type.initializing_thread = &thread;
  }
  return previous_state;
}

void finish_initialization(Class& type, ClassState final_state) {
  std::lock_guard guard(state_mutex);
  type.state = final_state;
  type.initializing_thread = nullptr;
  state_changed.notify_all();
}

void initialize_superinterfaces(Thread& thread, const Class& type) {
  // Without this test, the walk would take exponential time in a hierarchy with many diamonds.
  auto is_pending = [](const Itable& itable) {
    return itable.interface->declares_default_methods && !itable.interface->is_initialized();
  };
  if (std::ranges::none_of(type.itables, is_pending)) return;
  check_recursion_depth(thread);
  for (Class* interface : type.interfaces) {
    initialize_superinterfaces(thread, *interface);
    if (interface->declares_default_methods) initialize_class(thread, interface);
  }
}

void run_initializers(Thread& thread, Class& type) {
  initialize_constant_statics(thread, type);
  if (!type.is_interface() && type.super != nullptr) {
    initialize_class(thread, type.super);
    initialize_superinterfaces(thread, type);
  }
  Method* initializer = type.find_method("<clinit>", "()V");
  if (initializer != nullptr && initializer->is_static()) call_method(thread, initializer, {});
}

}  // namespace

void link_class(Thread& thread, Class* type) {
  if (type->state != ClassState::kLoaded) return;
  check_recursion_depth(thread);
  if (type->super != nullptr) link_class(thread, type->super);
  for (Class* interface : type->interfaces) link_class(thread, interface);
  if (needs_verification(*type)) verify_class(thread, type);
  impose_dispatch_constraints(thread, *type);
  ClassState expected = ClassState::kLoaded;
  type->state.compare_exchange_strong(expected, ClassState::kLinked);
}

void run_initialization(Thread& thread, Class* type) {
  check_recursion_depth(thread);
  link_class(thread, type);
  ClassState previous_state = claim_initialization(thread, *type);
  if (previous_state == ClassState::kFailed) throw_initialization_error(thread, *type);
  if (previous_state != ClassState::kLinked) return;
  if (try_run_action([&] { run_initializers(thread, *type); })) {
    finish_initialization(*type, ClassState::kInitialized);
    return;
  }
  Local exception(thread, thread.take_exception());
  if (runtime.is_booted) record_initialization_error(thread, *type, exception);
  finish_initialization(*type, ClassState::kFailed);
  if (is_throwable_instance(*exception, "Error") || !runtime.is_booted) throw_object(thread, *exception);
  throw_wrapped_exception(thread, "ExceptionInInitializerError", exception);
}

}  // namespace tessera::vm
