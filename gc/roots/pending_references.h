// The references that the collector has cleared and the host has not yet taken. They are roots.
//
// They are linked through `discovered` only when they are taken, by a mutator and with its barriers, so the collectors
// treat that field like any other.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

class PendingReferences {
 public:
  // Thread-safe.
  bool empty() const { return is_empty_; }
  void add_references(std::span<const Ref> references);
  Ref take_reference_list(Mutator& self);

  // These require a safepoint.
  std::span<Ref> get_slots(bool young_only) { return std::span(references_).subspan(young_only ? old_count_ : 0); }
  // Call it when objects have moved.
  void partition_by_generation();

 private:
  base::Mutex<base::LockRank::kPendingReferences> lock_;
  std::vector<Ref> references_;
  std::size_t old_count_ = 0;  // the length of the prefix that is not young
  std::atomic<bool> is_empty_ = true;
};

}  // namespace tessera::gc
