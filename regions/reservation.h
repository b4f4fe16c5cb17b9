// A range of address space that reads as zero and uses physical memory only where it is written.
//
// Only a prefix is committed, which means writable and so charged against RLIMIT_DATA and strict overcommit.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::regions {

inline constexpr std::size_t kPageBytes = 4096;
inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

class Reservation {
 public:
  // A reservation starts at a multiple of `alignment` and ends at or below `limit`.
  struct Placement {
    std::uintptr_t alignment = 0;  // 0: any address
    std::uintptr_t limit = 0;
  };

  // All committed. Both throw std::system_error.
  explicit Reservation(std::size_t bytes);
  // None committed, at the lowest address that is free.
  Reservation(std::size_t bytes, Placement placement);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(start_);
  }
  std::size_t size() const { return bytes_; }
  std::size_t get_committed_bytes() const { return committed_bytes_; }

  // Commits at least the first `bytes`. Returns false if that exceeds a resource limit.
  [[nodiscard]] bool try_commit(std::size_t bytes);
  // Uncommits all but the first `bytes`, a multiple of kHugePageBytes. False, and nothing has changed, on failure.
  [[nodiscard]] bool try_uncommit_after(std::size_t bytes);

  void prefer_huge_pages();
  // Pre-faults the range. The contents are preserved, so other threads may be using it.
  static void populate_pages(void* start, std::size_t bytes);
  // Returns the memory to the OS, after which it reads as zero. Returns false on failure, as after mlockall.
  [[nodiscard]] static bool try_discard(void* start, std::size_t bytes);

 private:
  void* start_;
  std::size_t bytes_;
  std::size_t committed_bytes_ = 0;
  bool prefers_huge_pages_ = false;
};

}  // namespace tessera::regions
