#include "vm/metadata/arena.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>

#include "base/assert.h"

namespace tessera::vm {
namespace {

constexpr std::size_t kMinChunkBytes = 256;
constexpr std::size_t kMaxChunkBytes = 32 << 10;

struct Totals {
  std::atomic<std::size_t> used_bytes;
  std::atomic<std::size_t> committed_bytes;
};

Totals totals[2];

Totals& get_totals(ArenaKind kind) { return totals[std::to_underlying(kind)]; }

}  // namespace

struct Arena::Chunk {
  Chunk* next;
};

struct Arena::Cleanup {
  Cleanup* next;
  void (*callback)(void*);
  void* argument;
};

Arena::~Arena() {
  for (Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->next) cleanup->callback(cleanup->argument);
  while (chunks_ != nullptr) std::free(std::exchange(chunks_, chunks_->next));
  get_totals(kind_).used_bytes -= used_bytes_;
  get_totals(kind_).committed_bytes -= committed_bytes_;
}

std::byte* Arena::add_chunk(std::size_t bytes) {
  auto* chunk = static_cast<Chunk*>(std::calloc(1, sizeof(Chunk) + bytes));
  if (chunk == nullptr) throw std::bad_alloc();
  chunk->next = std::exchange(chunks_, chunk);
  committed_bytes_ += bytes;
  get_totals(kind_).committed_bytes += bytes;
  return reinterpret_cast<std::byte*>(chunk + 1);
}

void* Arena::allocate_bytes(std::size_t bytes) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return add_chunk(bytes);  // so that the sanitizer sees where each allocation ends
#endif
  bytes = (bytes + 7) & ~std::size_t{7};
  used_bytes_ += bytes;
  get_totals(kind_).used_bytes.fetch_add(bytes, std::memory_order_relaxed);
  if (bytes > static_cast<std::size_t>(end_ - top_)) {
    // Chunks grow with the arena, so that the unused tail stays a small fraction of it.
    std::size_t chunk_bytes = std::clamp(committed_bytes_ / 16, kMinChunkBytes, kMaxChunkBytes);
    if (bytes > chunk_bytes / 4) return add_chunk(bytes);
    top_ = add_chunk(chunk_bytes);
    end_ = top_ + chunk_bytes;
  }
  return std::exchange(top_, top_ + bytes);
}

void Arena::add_cleanup(void (*callback)(void*), void* argument) {
  cleanups_ = &(*make_object<Cleanup>() = {cleanups_, callback, argument});
}

void Arena::take_ownership(Arena& other) {
  TESSERA_ASSERT(kind_ == other.kind_);
  while (Cleanup* cleanup = other.cleanups_)
    other.cleanups_ = std::exchange(cleanup->next, std::exchange(cleanups_, cleanup));
  while (Chunk* chunk = other.chunks_) other.chunks_ = std::exchange(chunk->next, std::exchange(chunks_, chunk));
  used_bytes_ += std::exchange(other.used_bytes_, 0);
  committed_bytes_ += std::exchange(other.committed_bytes_, 0);
  other.top_ = other.end_ = nullptr;
}

std::size_t Arena::get_total_used_bytes(ArenaKind kind) { return get_totals(kind).used_bytes; }
std::size_t Arena::get_total_committed_bytes(ArenaKind kind) { return get_totals(kind).committed_bytes; }

}  // namespace tessera::vm
