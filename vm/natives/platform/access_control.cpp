// AccessController and SecurityManager: the protection domains on a thread's stack.
#include "vm/binding/native.h"
#include "vm/linking/mirrors.h"
#include "vm/runtime/attribute_values.h"
#include "vm/runtime/stack_walk.h"

namespace tessera::vm {
namespace {

constinit KnownClass controller_class{"java/security/AccessController"};
constinit KnownClass domain_class{"java/security/ProtectionDomain"};
constinit KnownClass action_class{"java/security/PrivilegedAction"};
constinit KnownMethod run_action{action_class, "run", "()Ljava/lang/Object;"};
constinit KnownClass throwing_action_class{"java/security/PrivilegedExceptionAction"};
constinit KnownMethod run_throwing_action{throwing_action_class, "run", "()Ljava/lang/Object;"};
constinit KnownField<Ref> inherited_context{thread_class, "inheritedAccessControlContext"};

constinit KnownClass context_class{"java/security/AccessControlContext"};
constinit KnownField<Ref> context_domains{context_class, "context"};
constinit KnownField<Ref> context_privileged_context{context_class, "privilegedContext"};
constinit KnownField<bool> context_is_privileged{context_class, "isPrivileged"};
constinit KnownField<bool> context_is_authorized{context_class, "isAuthorized"};

// The arguments of a running executePrivileged. The VM runs that method itself to record them, since a stack walk
// cannot read a frame's locals.
class PrivilegedScope {
 public:
  PrivilegedScope(Handle context, Class* caller)
      : context(context), caller(caller), outer_(std::exchange(innermost, this)) {}
  ~PrivilegedScope() { innermost = outer_; }

  static constinit inline thread_local const PrivilegedScope* innermost = nullptr;
  const Handle context;
  Class* const caller;

 private:
  const PrivilegedScope* outer_;
};

template <const KnownMethod& kRun>
Ref execute_privileged(Thread& thread, Handle action, Handle context, Class* caller) {
  PrivilegedScope privileged_scope(context, caller);
  return kRun(thread, action).get_ref();
}

Ref get_class_protection_domain(Class* type) {
  return type != nullptr ? mirror_protection_domain.get_value(type->get_mirror()) : Ref{};
}

// Returns null for a privileged stack that has only system code.
Ref get_stack_context(Thread& thread) {
  const PrivilegedScope* privileged_scope = nullptr;
  std::vector<Class*> owners;
  walk_stack(thread, [&](const JavaFrame& frame) {
    Class* owner = frame.method->holder;
    if (owner == controller_class.get_if_loaded() && frame.method->name == "executePrivileged") {
      privileged_scope = PrivilegedScope::innermost;
      owner = privileged_scope->caller;
    }
    if (get_class_protection_domain(owner) &&
        (owners.empty() || get_class_protection_domain(owners.back()) != get_class_protection_domain(owner)))
      owners.push_back(owner);
    return privileged_scope == nullptr;
  });
  if (owners.empty() && privileged_scope != nullptr && !privileged_scope->context) return {};

  Local context(thread, new_instance(thread, context_class.get_initialized_class(thread)));
  if (!owners.empty()) {
    context_domains.set_value(
        context, build_array(thread, domain_class.get_class(thread), owners.size(),
                             [&](std::size_t index) { return get_class_protection_domain(owners[index]); }));
  }
  if (privileged_scope != nullptr) context_privileged_context.set_value(context, *privileged_scope->context);
  context_is_privileged.set_value(context, privileged_scope != nullptr);
  context_is_authorized.set_value(context, true);
  return *context;
}

Ref get_inherited_context() { return inherited_context.get_value(Thread::get_current().object); }

Ref get_class_context(Thread& thread) {
  std::vector<Class*> classes;
  walk_stack(thread, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    if (!method.flags.is_native() && !is_reflection_frame(method)) classes.push_back(method.holder);
    return true;
  });
  return new_class_array(thread, classes);
}

const NativeTable kControllerNatives{
    "java/security/AccessController",
    {
        make_native<execute_privileged<run_action>>(
            "executePrivileged",
            "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;"
            "Ljava/lang/Class;)Ljava/lang/Object;"),
        make_native<execute_privileged<run_throwing_action>>(
            "executePrivileged",
            "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;"
            "Ljava/lang/Class;)Ljava/lang/Object;"),
        make_native<get_class_protection_domain>("getProtectionDomain"),
        make_native<do_nothing>("ensureMaterializedForStackWalk"),
        make_native<get_stack_context>("getStackAccessControlContext"),
        make_native<get_inherited_context>("getInheritedAccessControlContext"),
    }};
const NativeTable kManagerNatives{"java/lang/SecurityManager", {make_native<get_class_context>("getClassContext")}};

}  // namespace
}  // namespace tessera::vm
