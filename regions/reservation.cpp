#include "regions/reservation.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/assert.h"
#include "regions/block.h"

namespace tessera::regions {
namespace {

// Readable, which is not charged, so that a look-up in a side table needs no bounds check.
void* map_uncommitted(std::uintptr_t address, std::size_t bytes, int flags) {
  return mmap(reinterpret_cast<void*>(address), bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags,
              -1, 0);
}

void* reserve_range(std::size_t bytes, Reservation::Placement placement) {
  void* start = map_uncommitted(placement.alignment, bytes, placement.alignment != 0 ? MAP_FIXED_NOREPLACE : 0);
  for (std::uintptr_t address = 2 * placement.alignment;
       start == MAP_FAILED && errno == EEXIST && address + bytes <= placement.limit; address += placement.alignment) {
    start = map_uncommitted(address, bytes, MAP_FIXED_NOREPLACE);
  }
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  return start;
}

}  // namespace

Reservation::Reservation(std::size_t bytes, Placement placement)
    : start_(reserve_range(bytes, placement)), bytes_(bytes) {}

Reservation::Reservation(std::size_t bytes) : Reservation(bytes, {}) {
  if (!try_commit(bytes)) throw std::system_error(errno, std::generic_category());
}

Reservation::~Reservation() { munmap(start_, bytes_); }

bool Reservation::try_commit(std::size_t bytes) {
  if (bytes <= committed_bytes_) return true;
  // A multiple of every page size.
  bytes = std::min(round_up(bytes, 16 * kPageBytes), bytes_);
  if (mprotect(data() + committed_bytes_, bytes - committed_bytes_, PROT_READ | PROT_WRITE) != 0) return false;
  committed_bytes_ = bytes;
  return true;
}

// A new mapping, because mprotect keeps the pages and their charge.
bool Reservation::try_uncommit_after(std::size_t bytes) {
  TESSERA_ASSERT(bytes % kHugePageBytes == 0 && bytes < committed_bytes_);
  if (map_uncommitted(to_uintptr(start_) + bytes, committed_bytes_ - bytes, MAP_FIXED) == MAP_FAILED) return false;
  committed_bytes_ = bytes;
  if (prefers_huge_pages_) prefer_huge_pages();
  return true;
}

// Only advice: it fails on a kernel without transparent huge pages.
void Reservation::prefer_huge_pages() { prefers_huge_pages_ = madvise(start_, bytes_, MADV_HUGEPAGE) == 0; }

// Not MADV_POPULATE_WRITE, which holds mmap_lock throughout, and so can stall a malloc in a pause. Atomically adding 0
// is safe against concurrent writers.
[[gnu::no_sanitize("thread")]] void Reservation::populate_pages(void* start, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += kPageBytes) {
    __atomic_fetch_add(static_cast<volatile char*>(start) + offset, 0, __ATOMIC_RELAXED);
  }
}

bool Reservation::try_discard(void* start, std::size_t bytes) { return madvise(start, bytes, MADV_DONTNEED) == 0; }

}  // namespace tessera::regions
