// The monitors that a thread holds, oldest first, with one entry for each time that it entered one.
#pragma once

#include <span>

#include "base/assert.h"
#include "vm/metadata/types.h"

namespace tessera::vm {

struct HeldLock {
  Ref object;
  std::uint32_t is_nested;  // an older entry holds the same object
};

// The fields are public for compiled code. There is always capacity for one push, and top[-1] is always readable.
struct LockStack {
  HeldLock* top;
  HeldLock* limit;  // the last free entry: code that fills it must call grow_capacity
  HeldLock* base;

  LockStack();
  LockStack(const LockStack&) = delete;
  LockStack& operator=(const LockStack&) = delete;
  ~LockStack();

  void grow_capacity();
  void push_lock(Ref object, bool is_nested) {
    TESSERA_ASSERT(top <= limit && is_nested == (find_newest_entry(object) != nullptr));
    *top++ = {object, is_nested};
    if (top > limit) grow_capacity();
  }
  std::span<HeldLock> get_entries() const { return {base, top}; }
  HeldLock* find_newest_entry(Ref object) const;
};

}  // namespace tessera::vm
