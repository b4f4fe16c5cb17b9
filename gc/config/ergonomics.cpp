// Computes the flags that the user did not set, and reports those that conflict.

#include <algorithm>
#include <bit>
#include <format>

#include "base/system_limits.h"
#include "gc/config/available_resources.h"
#include "gc/config/heap_flags.h"
#include "gc/flags/options.h"
#include "regions/region_table.h"

namespace tessera::gc {
namespace {

using regions::kMiB;

constexpr std::size_t kMaxHeapBytes = regions::RegionTable::kMaxHeapBytes;
constexpr std::size_t kMinHeapBytes = 2 * kMiB;
constexpr std::size_t kMinRegionCount = 4;
constexpr std::size_t kTargetRegionCount = 1024;
// In a smaller region, buffers of the common sizes of 128 KB and 256 KB would be humongous and waste half their
// regions. For a small heap, kMinDefaultRegionCount takes precedence.
constexpr std::size_t kMinDefaultRegionBytes = kMiB;
constexpr std::size_t kMinDefaultRegionCount = 128;
// Evacuating a larger region would by itself take most of a small pause goal.
constexpr std::size_t kMaxDefaultRegionBytes = 4 * kMiB;

std::size_t compute_memory_share(double percent) {
  // The other half of the address space is for side tables, code, stacks and malloc.
  const std::size_t limit = std::min(kMaxHeapBytes, base::get_address_space_limit() / 2);
  return static_cast<std::size_t>(std::min<double>(get_available_memory_bytes() * percent / 100, limit));
}

void configure_max_heap_size() {
  for (const SizeFlag* flag : {&max_heap_size, &initial_heap_size, &min_heap_size}) {
    if (**flag <= kMaxHeapBytes) continue;
    throw FlagError(std::format("Too large a heap: {}; with 32-bit references the limit is {}m", flag->format_setting(),
                                kMaxHeapBytes / kMiB));
  }
  max_heap_size.set_ergonomic_default(
      std::max({compute_memory_share(*max_ram_percentage), *initial_heap_size, *min_heap_size, 4 * kMinHeapBytes}));
  if (*max_heap_size < kMinHeapBytes) {
    throw FlagError(std::format("Too small maximum heap: {} is {} bytes, and the minimum is 2m",
                                max_heap_size.format_setting(), *max_heap_size));
  }
  if (*initial_heap_size > *max_heap_size) {
    throw make_conflict_error("Initial heap size set to a larger value than the maximum heap size", initial_heap_size,
                              max_heap_size);
  }
  const SizeFlag& upper_bound_flag = *initial_heap_size != 0 ? initial_heap_size : max_heap_size;
  if (*min_heap_size > *upper_bound_flag)
    throw make_conflict_error("Incompatible minimum heap size", min_heap_size, upper_bound_flag);
}

void configure_heap_sizes() {
  configure_max_heap_size();
  const std::size_t min_region_bytes = std::min(*max_heap_size / kMinDefaultRegionCount, kMinDefaultRegionBytes);
  const std::size_t default_region_bytes =
      std::bit_floor(std::clamp(*max_heap_size / kTargetRegionCount, min_region_bytes, kMaxDefaultRegionBytes));
  region_size.set_ergonomic_value(
      std::max(*region_size != 0 ? std::bit_ceil(*region_size) : default_region_bytes, regions::kMinRegionBytes));
  if (*max_heap_size < kMinRegionCount * *region_size) {
    throw make_conflict_error("The heap must hold at least four regions", max_heap_size, region_size);
  }
  const auto align_heap_size = [](std::size_t bytes) {
    return regions::round_up(bytes, std::max(*region_size, kMinHeapBytes));
  };
  max_heap_size.set_ergonomic_value(align_heap_size(*max_heap_size));
  const std::size_t min_heap_bytes = kMinRegionCount * *region_size;
  const std::size_t initial_bytes =
      *initial_heap_size != 0 ? *initial_heap_size
                              : std::max({compute_memory_share(*initial_ram_percentage), *min_heap_size, 8 * kMiB});
  initial_heap_size.set_ergonomic_value(
      std::min(align_heap_size(std::max(initial_bytes, min_heap_bytes)), *max_heap_size));
  min_heap_size.set_ergonomic_value(std::min(
      align_heap_size(std::max(*min_heap_size != 0 ? *min_heap_size : 8 * kMiB, min_heap_bytes)), *initial_heap_size));

  if (*max_new_size != 0 && *new_size > *max_new_size) {
    throw make_conflict_error("The smallest young generation is larger than the largest", new_size, max_new_size);
  }
  const std::size_t max_young_bytes = *max_heap_size - *region_size;
  if (const SizeFlag& young_size_flag = *max_new_size != 0 ? max_new_size : new_size;
      *young_size_flag > max_young_bytes) {
    print_warning(std::format("{} leaves no space for an old generation; using {}k", young_size_flag.format_setting(),
                              max_young_bytes >> 10));
    new_size.set_ergonomic_value(std::min(*new_size, max_young_bytes));
    max_new_size.set_ergonomic_value(max_young_bytes);
  }
  if (*min_heap_free_ratio > *max_heap_free_ratio) {
    throw make_conflict_error("MinHeapFreeRatio must not exceed MaxHeapFreeRatio", min_heap_free_ratio,
                              max_heap_free_ratio);
  }
}

void configure_thread_counts() {
  const std::int64_t processor_count = count_available_processors();
  parallel_gc_threads.set_ergonomic_default(
      processor_count <= 8 ? processor_count : std::min<std::int64_t>(8 + (processor_count - 8) * 5 / 8, 256));
  if (*conc_gc_threads == 0)
    conc_gc_threads.set_ergonomic_value(std::max<std::int64_t>((*parallel_gc_threads + 2) / 4, 1));
}

}  // namespace

FlagError make_conflict_error(std::string_view message, const FlagBase& first, const FlagBase& second) {
  return FlagError(std::format("{}: {} and {}", message, first.format_setting(), second.format_setting()));
}

void apply_heap_ergonomics() {
  configure_heap_sizes();
  configure_thread_counts();
}

}  // namespace tessera::gc
