// The unit of class unloading: the metadata, translated code and root slots of one loader's classes, or of one weak
// hidden class.
//
// A metaspace lives as long as its anchor, which is the loader object or the hidden class's mirror. Its root slots are
// not strong roots: each retained object is also linked from the anchor, so heap reachability alone determines
// liveness. The metaspaces of the boot, platform and application loaders are permanent, and their slots are strong.
#pragma once

#include <vector>

#include "base/mutex.h"
#include "vm/metadata/arena.h"
#include "vm/support/function_ref.h"
#include "vm/threads/handles.h"

namespace tessera::vm {

struct Class;

class Metaspace {
 public:
  enum class Lifetime { kPermanent, kUnloadable };

  explicit Metaspace(Lifetime lifetime) : lifetime_(lifetime) {}
  ~Metaspace();

  bool is_permanent() const { return lifetime_ == Lifetime::kPermanent; }
  void set_anchor(Ref object) { anchor_ = add_slot(object); }
  Ref get_anchor() const { return anchor_ != nullptr ? *anchor_ : Ref{}; }
  // Valid in a pause, after a complete marking.
  bool is_dead() const { return !is_permanent() && anchor_ != nullptr && !*anchor_; }

  // Calls `action(Arena&)` under the lock. `action` must not reach a safepoint.
  template <class Action>
  auto run_with_arena(Action action) {
    std::lock_guard guard(mutex_);
    return action(arena_);
  }

  // The same, with the arena for the interpreter's translated code.
  template <class Action>
  auto run_with_code_arena(Action action) {
    std::lock_guard guard(mutex_);
    return action(code_arena_);
  }

  // Returns a root slot for `object`, which stays alive as long as this metaspace. May allocate.
  Ref* retain_object(Thread& thread, Handle object);
  // The two steps of retain_object.
  Ref* add_slot(Ref object);
  void keep_alive(Thread& thread, Handle object);
  void store_root(Ref* slot, Ref object) const;

  void add_class(Class* type);
  std::vector<Class*> get_classes() const;

 private:
  const Lifetime lifetime_;
  mutable base::Mutex<base::LockRank::kMetaspace> mutex_;
  Arena arena_;
  Arena code_arena_{ArenaKind::kTranslatedCode};
  Ref* anchor_ = nullptr;
  std::vector<Ref*> slots_;
  std::vector<Class*> classes_;
};

// Reserves `bytes` for new metadata: collects at the MetaspaceSize threshold, and throws OutOfMemoryError at
// MaxMetaspaceSize.
void reserve_metaspace(Thread& thread, std::size_t bytes);
// After class unloading: recomputes the usage threshold that triggers the next collection.
void resize_metaspace();

}  // namespace tessera::vm
