#include "vm/threads/lock_stack.h"

#include <algorithm>
#include <utility>

namespace tessera::vm {
namespace {

constexpr std::size_t kInitialCapacity = 32;

// The entry below the first stays null, so that top[-1] matches no object when the stack is empty.
HeldLock* new_lock_entries(std::size_t capacity) {
  auto* entries = new HeldLock[capacity + 1]{};
  return entries + 1;
}

}  // namespace

LockStack::LockStack() : top(new_lock_entries(kInitialCapacity)), limit(top + kInitialCapacity - 1), base(top) {}

LockStack::~LockStack() { delete[] (base - 1); }

void LockStack::grow_capacity() {
  std::size_t capacity = 2 * (limit + 1 - base);
  HeldLock* new_base = new_lock_entries(capacity);
  top = std::copy(base, top, new_base);
  delete[] (std::exchange(base, new_base) - 1);
  limit = base + capacity - 1;
}

HeldLock* LockStack::find_newest_entry(Ref object) const {
  for (HeldLock* entry = top; entry != base;) {
    if ((--entry)->object == object) return entry;
  }
  return nullptr;
}

}  // namespace tessera::vm
