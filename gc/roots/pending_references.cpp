#include "gc/roots/pending_references.h"

#include <algorithm>

#include "gc/barrier/access.h"

namespace tessera::gc {
namespace {

// Linking has no safepoint poll, so its length is bounded.
constexpr std::size_t kMaxListLength = 1024;

}  // namespace

void PendingReferences::add_references(std::span<const Ref> references) {
  if (references.empty()) return;
  const std::lock_guard guard(lock_);
  references_.insert(references_.end(), references.begin(), references.end());
  is_empty_ = false;
}

Ref PendingReferences::take_reference_list(Mutator& self) {
  const std::lock_guard guard(lock_);
  Ref head{};
  for (std::size_t remaining_count = std::min(references_.size(), kMaxListLength); remaining_count > 0;
       --remaining_count) {
    store_ref(self, references_.back().get_slot(kDiscoveredOffset), head);
    head = references_.back();
    references_.pop_back();
  }
  old_count_ = std::min(old_count_, references_.size());
  is_empty_ = references_.empty();
  return head;
}

void PendingReferences::partition_by_generation() {
  const auto is_old = [](Ref reference) { return (get_region_state(reference) & regions::kYoung) == 0; };
  old_count_ = std::partition(references_.begin() + old_count_, references_.end(), is_old) - references_.begin();
}

}  // namespace tessera::gc
