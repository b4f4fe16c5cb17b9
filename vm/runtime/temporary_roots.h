// A variable number of handles that last for a scope, unlike a fixed set of Locals. Adding one reaches no safepoint.
#pragma once

#include "vm/config/runtime_state.h"
#include "vm/threads/handles.h"

namespace tessera::vm {

class TemporaryRoots {
 public:
  TemporaryRoots() = default;
  TemporaryRoots(const TemporaryRoots&) = delete;
  TemporaryRoots& operator=(const TemporaryRoots&) = delete;
  ~TemporaryRoots() {
    for (Ref* slot : slots_) runtime.strong_roots->remove_root(slot);
  }

  Handle add_root(Ref object) { return Handle(slots_.emplace_back(runtime.strong_roots->add_root(object))); }

 private:
  std::vector<Ref*> slots_;
};

}  // namespace tessera::vm
