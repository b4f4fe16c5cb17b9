#include "vm/runtime/metaspace.h"

#include "vm/config/runtime_state.h"
#include "vm/metadata/class.h"
#include "vm/runtime/keep_alive_links.h"

namespace tessera::vm {
namespace {

gc::RootTable& get_root_table(const Metaspace& metaspace) {
  return metaspace.is_permanent() ? *runtime.strong_roots : *runtime.anchored_roots;
}

}  // namespace

Metaspace::~Metaspace() {
  for (Ref* slot : slots_) get_root_table(*this).remove_root(slot);
  for (Class* type : classes_) gc::retire_layout(type->id);
}

Ref* Metaspace::retain_object(Thread& thread, Handle object) {
  if (!is_permanent()) keep_alive(thread, object);
  return add_slot(*object);
}

Ref* Metaspace::add_slot(Ref object) {
  Ref* slot = get_root_table(*this).add_root(object);
  std::lock_guard guard(mutex_);
  if (!is_permanent()) slots_.push_back(slot);
  return slot;
}

void Metaspace::store_root(Ref* slot, Ref object) const { get_root_table(*this).store_root(slot, object); }

void Metaspace::keep_alive(Thread& thread, Handle object) {
  if (is_permanent()) {
    add_slot(*object);
    return;
  }
  const Ref link = allocate_keep_alive_link(thread);
  link_to_anchor(thread, *this, link, *object);
}

void Metaspace::add_class(Class* type) {
  std::lock_guard guard(mutex_);
  classes_.push_back(type);
}

std::vector<Class*> Metaspace::get_classes() const {
  std::lock_guard guard(mutex_);
  return classes_;
}

}  // namespace tessera::vm
