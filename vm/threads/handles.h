// How C++ holds a reference across a safepoint. A raw Ref is invalidated by any function that takes a Thread& and may
// allocate, block or call Java; a Handle points to a root slot, which the collectors update.
#pragma once

#include "base/assert.h"
#include "vm/metadata/types.h"

namespace tessera::vm {

class Thread;

class Handle {
 public:
  Handle() = default;  // null
  explicit Handle(const Ref* slot) : slot_(slot) {}

  Ref operator*() const { return *slot_; }
  const Ref* operator->() const { return slot_; }
  explicit operator bool() const { return static_cast<bool>(*slot_); }

 private:
  static constexpr Ref kNull{};
  const Ref* slot_ = &kNull;
};

// A node in the linked list of a thread's Locals.
struct LocalLink {
  Ref value;
  LocalLink* previous;
};

// A root slot on the C++ stack. Its constructor is in threads/thread.h.
class Local : public Handle {
 public:
  inline explicit Local(Thread& thread, Ref value = {});
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() {
    TESSERA_ASSERT(list_head_ == &link_);
    list_head_ = link_.previous;
  }

  void set_value(Ref value) { link_.value = value; }

 private:
  LocalLink link_;
  LocalLink*& list_head_;
};

}  // namespace tessera::vm
