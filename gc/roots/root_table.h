// Reference slots outside the heap, at stable addresses. Make one with Heap::make_root_table.
//
// Any running mutator may call these functions at any time; none reaches a safepoint. Write a slot only through them.
#pragma once

#include <cstdint>

#include "gc/object/ref.h"

namespace tessera::gc {

class RootSet;

enum class RootStrength : std::uint8_t {
  kStrong,         // read with a plain load
  kWeak,           // set to null once the object is dead, with phantom strength; read with load_weak
  kWeakInMarking,  // strong in evacuation, weak in a complete marking; read with a plain load
};

class RootTable {
 public:
  RootTable(RootSet& root_set, RootStrength strength) : root_set_(root_set), strength_(strength) {}
  RootTable(const RootTable&) = delete;
  RootTable& operator=(const RootTable&) = delete;

  // `value` may be null.
  Ref* add_root(Ref value);
  void store_root(Ref* slot, Ref value);
  // Also allowed inside Host::unload_classes.
  void remove_root(Ref* slot);

  RootStrength get_strength() const { return strength_; }

  struct Block;

 private:
  friend class RootSet;

  RootSet& root_set_;
  const RootStrength strength_;
  Block* first_non_full_ = nullptr;  // guarded by the set's lock
};

}  // namespace tessera::gc
