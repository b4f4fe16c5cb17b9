// Memory proportional to the heap's size, committed up to the heap's high-water mark.
#pragma once

#include <cstddef>

#include "regions/reservation.h"

namespace tessera::regions {

class SideTable {
 public:
  // `bytes` cover the whole heap. Throws std::system_error.
  explicit SideTable(std::size_t bytes);
  ~SideTable();

  std::byte* data() const { return memory_.data(); }
  void prefer_huge_pages() { memory_.prefer_huge_pages(); }
  // Returns the memory to the OS if possible. The contents are undefined afterwards.
  void discard_contents();

  // For RegionTable: commits the part of every table, present and future, that covers the first `heap_bytes`.
  [[nodiscard]] static bool try_commit_all(std::size_t heap_bytes, std::size_t max_heap_bytes);

 private:
  bool try_commit();

  Reservation memory_;
};

}  // namespace tessera::regions
