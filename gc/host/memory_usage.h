// Heap usage as the MXBeans report it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/clock.h"
#include "gc/config/cause.h"

namespace tessera::gc {

struct MemoryUsage {
  std::int64_t initial = 0;
  std::int64_t used = 0;
  std::int64_t committed = 0;
  std::int64_t max = -1;  // -1: undefined
};

// The generations, which partition the heap. They are also the first pools of the beans; a collector may add more.
enum Pool : std::uint8_t { kEdenPool, kSurvivorPool, kOldPool, kPoolCount };
using PoolUsages = std::array<MemoryUsage, kPoolCount>;

struct PoolStatus {
  const char* name = nullptr;  // null if the collector has no such pool
  MemoryUsage usage;
  MemoryUsage peak;
  MemoryUsage after_collection;
};

// The division of the capacity, for the MXBeans and the log. The old generation has the remainder.
struct Sizing {
  std::size_t eden = 0;
  std::size_t survivor_bytes = 0;
  std::size_t reserve_bytes = 0;      // the empty survivor space
  std::size_t max_reserve_bytes = 0;  // reserve_bytes at the maximum heap size
  std::array<std::int64_t, kPoolCount> max{-1, -1, -1};
  // If not 0, the old generation's capacity. Its usage beyond max[kOldPool] is then charged to the young generation.
  std::size_t old_bytes = 0;
};

enum Bean : std::uint8_t { kYoungBean, kOldBean, kBeanCount };

// One finished collection, as GcInfo shows it.
struct CollectionInfo {
  Bean bean = kYoungBean;
  std::uint64_t collection_number = 0;  // from 1, within its bean; 0: no collection yet
  Cause cause = Cause::kNone;
  base::Nanos start = 0;
  base::Nanos end = 0;
  std::vector<MemoryUsage> usage_before;
  std::vector<MemoryUsage> usage_after;
  bool covers_old_pool = false;  // and the collector's own pools; every collection covers the young pools
  bool is_concurrent = false;

  bool covers_pool(unsigned pool) const { return pool < kOldPool || covers_old_pool; }
};

struct BeanStatus {
  const char* name = nullptr;  // null if the collector has no such bean
  std::vector<bool> manages_pool;
  std::uint64_t collection_count = 0;
  base::Nanos collection_time = 0;
  CollectionInfo last_collection;
};

struct MetaspaceUsage {
  std::size_t used_bytes = 0;
  std::size_t committed_bytes = 0;
  std::size_t class_used_bytes = 0;  // the part of the above that is class space
  std::size_t class_committed_bytes = 0;
};

}  // namespace tessera::gc
