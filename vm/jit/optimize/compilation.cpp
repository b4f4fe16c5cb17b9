#include "vm/jit/optimize/compilation.h"

#include <algorithm>
#include <map>

#include "base/mutex.h"
#include "gc/barrier/access.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/runtime/registry.h"
#include "vm/runtime/keep_alive_links.h"
#include "vm/runtime/metaspace.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::jit {
namespace {

using enum Assumption::Category;

std::atomic<std::uint64_t> unload_count = 0;

// The root slots of references loaded from constant objects, keyed by the holder's slot and the field offset. The lock
// is never held across a safepoint.
struct ConstantSlotCache {
  base::Mutex<base::LockRank::kCompilerConstants> mutex;
  std::map<std::pair<std::int64_t, std::size_t>, std::pair<const Ref*, const Class*>> slots;
};
ConstantSlotCache& constant_slot_cache = *new ConstantSlotCache;

}  // namespace

void abort_compilations() {
  ++unload_count;
  std::erase_if(constant_slot_cache.slots, [](const auto& entry) { return entry.second.second->metaspace->is_dead(); });
}

Compilation::Compilation(Thread& compiler_thread, Method* method, int osr_bci)
    : thread(compiler_thread), code(std::make_unique<CompiledCode>()), start_unload_count_(unload_count) {
  code->method = method;
  code->osr_bci = osr_bci;
  code->call_site_change_count = registry::get_call_site_change_count();
}

void Compilation::poll_safepoint() {
  if (!thread.is_poll_requested()) return;
  thread.block_at_safepoint();
  check_no_class_unloaded();
}

void Compilation::check_no_class_unloaded() const {
  if (unload_count != start_unload_count_) throw Bailout{"classes were unloaded during compilation", true};
}

bool Compilation::add_assumption(Assumption assumption) {
  auto has_same_key = [&](const Assumption& other) { return other.get_key() == assumption.get_key(); };
  if (std::ranges::any_of(code->assumptions, has_same_key)) return true;
  if (!registry::is_assumption_valid(assumption)) return false;
  code->assumptions.push_back(assumption);
  return true;
}

bool Compilation::assume_not_overridden(const Method* method) {
  return *flags::UseCHA && add_assumption(Assumption::make_assumption(kNotOverridden, method));
}
bool Compilation::assume_no_subclass(const Class* type) {
  return *flags::UseCHA && add_assumption(Assumption::make_assumption(kNoSubclass, type));
}
bool Compilation::assume_no_finalizable_subclass(const Class* type) {
  return add_assumption(Assumption::make_assumption(kNoFinalizableSubclass, type));
}

bool Compilation::assume_call_site_target(Ref call_site) {
  return add_assumption({kCallSiteTarget, static_cast<std::uintptr_t>(get_identity_hash(thread, call_site))});
}

void Compilation::add_class_dependency(const Class* type) {
  std::vector<const Metaspace*>& metaspaces = code->unloadable_metaspaces;
  if (!type->metaspace->is_permanent() && std::ranges::count(metaspaces, type->metaspace) == 0)
    metaspaces.push_back(type->metaspace);
}

Node* Compilation::get_object_constant(const Ref* slot, Class* owner) {
  if (!*slot) return graph.get_null_constant();
  add_class_dependency(owner);
  Node* node = graph.get_constant(Kind::kRef, reinterpret_cast<std::int64_t>(slot));
  node->klass = owner;
  node->ref_type = {get_class_of(*slot), true, true};
  return node;
}

Node* Compilation::get_mirror_constant(Class* type) { return get_object_constant(type->mirror_slot, type); }

Node* Compilation::load_constant(Node* object, std::size_t offset, Type type) {
  const Value value = load_value(thread, object->get_constant_object(), offset, type);
  if (type != Type::kRef || !value.get_ref())
    return graph.get_constant(to_kind(type),
                              is_wide(type) ? value.get_as<std::int64_t>() : value.get_as<std::int32_t>());
  Class* owner = object->klass;
  const std::pair key(object->value, offset);
  {
    const std::lock_guard guard(constant_slot_cache.mutex);
    const auto found = constant_slot_cache.slots.find(key);
    if (found != constant_slot_cache.slots.end() && *found->second.first == value.get_ref())
      return get_object_constant(found->second.first, owner);
  }
  // The compiler has no root at a safepoint: one would keep a class loaded for as long as this thread is descheduled.
  Ref keep_alive_link{};
  const bool is_permanent = owner->metaspace->is_permanent();
  if (!is_permanent && !try_run_action([&] { keep_alive_link = allocate_keep_alive_link(thread); }))
    thread.take_exception();
  check_no_class_unloaded();
  if (!is_permanent && !keep_alive_link) return nullptr;
  const Ref constant = load_value(thread, object->get_constant_object(), offset, type).get_ref();
  if (!is_permanent) {
    // Concurrent marking must not find the class dead after the store into its loader.
    gc::keep_alive(thread, owner->get_mirror());
    link_to_anchor(thread, *owner->metaspace, keep_alive_link, constant);
  }
  const Ref* slot = owner->metaspace->add_slot(constant);
  const std::lock_guard guard(constant_slot_cache.mutex);
  constant_slot_cache.slots[key] = {slot, owner};
  return get_object_constant(slot, owner);
}

}  // namespace tessera::vm::jit
