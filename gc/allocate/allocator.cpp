#include "gc/allocate/allocator.h"

#include <algorithm>

namespace tessera::gc {

Block BumpAllocator::allocate(std::size_t min_bytes, std::size_t requested_bytes) {
  const std::lock_guard guard(lock_);
  if (min_bytes > budget_bytes_) return {};
  if (current_region_ == nullptr || current_region_->top + min_bytes > current_region_->end) {
    regions::Region* const next_region = table_.allocate_region(kind_);
    if (next_region == nullptr) return {};
    // The remainder of the previous region is charged as waste, but the budget stays at least `min_bytes`.
    if (current_region_ != nullptr)
      budget_bytes_ = std::max(regions::excess(budget_bytes_, current_region_->end - current_region_->top), min_bytes);
    current_region_ = next_region;
  }
  const std::size_t available_bytes = current_region_->end - current_region_->top;
  const Block block{
      current_region_->top,
      current_region_->top + (std::min({requested_bytes, available_bytes, budget_bytes_}) & ~(kObjectAlignment - 1))};
  table_.set_top(*current_region_, block.end);
  budget_bytes_ -= block.size();
  return block;
}

void BumpAllocator::return_unused(Block unused) {
  if (!unused) return;
  const std::lock_guard guard(lock_);
  if (current_region_ != nullptr && current_region_->top == unused.end && unused.start >= current_region_->bottom) {
    table_.set_top(*current_region_, unused.start);
    budget_bytes_ += unused.size();
  } else {
    write_and_record_filler(unused, object_starts_);
  }
}

void BumpAllocator::set_budget(std::size_t bytes) {
  const std::lock_guard guard(lock_);
  budget_bytes_ = bytes;
}

bool BumpAllocator::try_charge_budget(std::size_t bytes) {
  const std::lock_guard guard(lock_);
  if (bytes > budget_bytes_) return false;
  budget_bytes_ -= bytes;
  return true;
}

}  // namespace tessera::gc
