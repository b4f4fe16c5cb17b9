// Starts the compiler, and notifies it of class and call site changes.
#include "vm/jit/driver/jit.h"

#include <ucontext.h>

#include <algorithm>

#include "vm/config/vm_flags.h"
#include "vm/jit/code/code_cache.h"
#include "vm/jit/driver/policy.h"
#include "vm/jit/optimize/compilation.h"
#include "vm/jit/runtime/registry.h"
#include "vm/jit/runtime/stubs.h"
#include "vm/jit/x86/back_end.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::jit {

bool is_enabled() { return *vm::flags::UseCompiler && is_processor_supported(); }

void start_compiler(Thread& thread) {
  if (!is_enabled()) return;
  generate_stubs();
  for (Class* type : list_loaded_classes()) notify_class_defined(thread, type);
}

void notify_class_defined(Thread& thread, Class* type) {
  using enum Assumption::Category;
  if (get_stubs().enter == nullptr) return;
  for (Method& method : type->methods)
    method.compiled_entry.store(get_stubs().get_entry(RuntimeEntry::kCallInterpreter), std::memory_order_relaxed);
  const Class* super = type->super;
  if (super == nullptr && !type->is_primitive())
    type->find_method("hashCode", "()I")->compiled_entry = get_stubs().hash_code;
  if (super == nullptr || type->is_interface() || type->is_array()) return;

  std::vector<Assumption> violated{Assumption::make_assumption(kNoSubclass, super)};
  for (unsigned index = 0; index < super->vtable.size(); ++index) {
    if (type->vtable[index] != super->vtable[index])
      violated.push_back(Assumption::make_assumption(kNotOverridden, super->vtable[index]));
  }
  for (const Class* ancestor = type; type->has_finalizer && ancestor != nullptr; ancestor = ancestor->super) {
    violated.push_back(Assumption::make_assumption(kNoFinalizableSubclass, ancestor));
  }
  registry::invalidate_dependents(thread, violated);
}

void notify_call_site_changed(Thread& thread, Handle call_site) {
  if (!is_enabled()) return;
  const Assumption changed{Assumption::Category::kCallSiteTarget,
                           static_cast<std::uintptr_t>(get_identity_hash(thread, *call_site))};
  registry::invalidate_dependents(thread, {&changed, 1});
}

void notify_classes_unloading(std::span<Class* const> classes) {
  abort_compilations();
  remove_requests(classes);
  registry::unload_classes(classes);
}

void clear_subtype_cache() { std::ranges::fill(subtype_cache, 0); }

Statistics get_statistics() { return registry::get_statistics(); }

bool handle_fault(void* context) {
  greg_t& pc = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  const CompiledCode* code = is_enabled() ? get_code_cache().find_code(reinterpret_cast<const void*>(pc)) : nullptr;
  if (code == nullptr) return false;
  const auto start = reinterpret_cast<greg_t>(code->start);
  const auto fault = std::ranges::find(code->faults, pc - start, &CompiledCode::FaultEntry::offset);
  if (fault == code->faults.end()) return false;
  pc = start + fault->trap_offset;
  return true;
}

}  // namespace tessera::vm::jit
