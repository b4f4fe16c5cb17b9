#include "regions/remembered_set.h"

#include "base/mutex.h"

namespace tessera::regions {
namespace {

base::Mutex<base::LockRank::kRememberedSetPool> pool_lock;
RememberedSet::Chunk* free_chunks = nullptr;
std::size_t allocated_chunk_count = 0;

RememberedSet::Chunk* allocate_chunk() {
  const std::lock_guard guard(pool_lock);
  if (free_chunks != nullptr) return std::exchange(free_chunks, free_chunks->next);
  ++allocated_chunk_count;
  return new RememberedSet::Chunk;
}

}  // namespace

void RememberedSet::add_chunk() {
  Chunk* const chunk = allocate_chunk();
  chunk->slot_count = 0;
  chunk->next = std::exchange(first_chunk_, chunk);
  if (last_chunk_ == nullptr) last_chunk_ = chunk;
}

void RememberedSet::splice_from(RememberedSet& other) {
  if (other.first_chunk_ == nullptr) return;
  (last_chunk_ != nullptr ? last_chunk_->next : first_chunk_) = std::exchange(other.first_chunk_, nullptr);
  last_chunk_ = std::exchange(other.last_chunk_, nullptr);
  size_ += std::exchange(other.size_, 0);
}

void RememberedSet::clear() {
  if (first_chunk_ == nullptr) return;
  const std::lock_guard guard(pool_lock);
  last_chunk_->next = std::exchange(free_chunks, first_chunk_);
  first_chunk_ = last_chunk_ = nullptr;
  size_ = 0;
}

std::size_t RememberedSet::get_peak_bytes() {
  const std::lock_guard guard(pool_lock);
  return allocated_chunk_count * sizeof(Chunk);
}

}  // namespace tessera::regions
