#include "gc/listeners/heap_summary.h"

#include <algorithm>
#include <format>
#include <string_view>

#include "gc/config/heap_flags.h"
#include "gc/listeners/log_lines.h"

namespace tessera::gc {
namespace {

using regions::kKiB;
using regions::RegionKind;

struct Space {
  std::size_t bottom;
  std::size_t used_bytes;
  std::size_t capacity_bytes;

  std::size_t get_top() const { return bottom + used_bytes; }
  std::size_t get_end() const { return bottom + capacity_bytes; }
  std::size_t get_used_percent() const { return capacity_bytes != 0 ? used_bytes * 100 / capacity_bytes : 0; }
};

Space make_space(std::size_t bottom, const MemoryUsage& usage) {
  return {bottom, static_cast<std::size_t>(usage.used), static_cast<std::size_t>(usage.committed)};
}

std::string format_addresses(std::initializer_list<std::size_t> addresses, std::string_view separator = ", ") {
  std::string text = "[";
  for (const std::size_t address : addresses) {
    text += std::format("{}{:#018x}", text.size() > 1 ? separator : "", address);
  }
  return text + ')';
}

std::string format_space(std::string_view name, const Space& space, LogDialect dialect) {
  const bool is_compact = dialect == LogDialect::kParallel;
  return std::format("{} {}K, {:{}}% used {}", name, space.capacity_bytes / kKiB, space.get_used_percent(),
                     is_compact ? 1 : 3,
                     format_addresses({space.bottom, space.get_top(), space.get_end()}, is_compact ? "," : ", "));
}

std::string format_generation(std::string_view name, std::size_t capacity_bytes, std::size_t used_bytes,
                              std::initializer_list<std::size_t> addresses) {
  return std::format(" {} total {}K, used {}K {}", name, capacity_bytes / kKiB, used_bytes / kKiB,
                     format_addresses(addresses));
}

std::vector<std::string> format_generations(LogDialect dialect, std::size_t bottom, const PoolUsages& pools) {
  const Space eden = make_space(bottom, pools[kEdenPool]);
  const Space from_space = make_space(eden.get_end(), pools[kSurvivorPool]);
  const Space to_space{from_space.get_end(), 0, from_space.capacity_bytes};
  const std::size_t end = bottom + *max_heap_size;
  const std::size_t max_old_bytes = std::max(pools[kOldPool].max, pools[kOldPool].committed);
  const Space old_space = make_space(std::max(to_space.get_end(), end - max_old_bytes), pools[kOldPool]);

  const char* young_name = dialect == LogDialect::kSerial ? "def new generation  " : "par new generation  ";
  const char* old_name = dialect == LogDialect::kCms ? "concurrent mark-sweep generation" : "tenured generation  ";
  if (dialect == LogDialect::kParallel) {
    young_name = "PSYoungGen     ";
    old_name = "ParOldGen      ";
  }
  std::vector<std::string> lines{
      format_generation(young_name, eden.capacity_bytes + from_space.capacity_bytes,
                        eden.used_bytes + from_space.used_bytes, {bottom, to_space.get_end(), old_space.bottom}),
      format_space("  eden space", eden, dialect),
      format_space("  from space", from_space, dialect),
      format_space("  to   space", to_space, dialect),
      format_generation(old_name, old_space.capacity_bytes, old_space.used_bytes,
                        {old_space.bottom, old_space.get_end(), std::max(end, old_space.get_end())}),
  };
  if (dialect == LogDialect::kParallel) {
    lines.push_back(format_space("  object space", old_space, dialect));
  } else if (dialect != LogDialect::kCms) {
    // HotSpot's third address is the first card boundary at or above the top.
    const std::size_t next_card = regions::round_up(old_space.get_top(), std::size_t{1} << regions::kCardShift);
    lines.push_back(
        std::format("   the space {}K, {:3}% used {}", old_space.capacity_bytes / kKiB, old_space.get_used_percent(),
                    format_addresses({old_space.bottom, old_space.get_top(), next_card, old_space.get_end()})));
  }
  return lines;
}

std::vector<std::string> format_regions(std::string_view name, std::size_t bottom, const HeapSnapshot& snapshot) {
  const std::size_t region_kb = *region_size / kKiB;
  const std::size_t survivor_count = snapshot.get_region_count(RegionKind::kSurvivor);
  const std::size_t young_count = snapshot.get_region_count(RegionKind::kEden) + survivor_count;
  return {format_generation(std::format("{} heap  ", name), snapshot.get_committed_bytes(), snapshot.get_used_bytes(),
                            {bottom, bottom + *max_heap_size}),
          std::format("  region size {}K, {} young ({}K), {} survivors ({}K)", region_kb, young_count,
                      young_count * region_kb, survivor_count, survivor_count * region_kb)};
}

}  // namespace

std::vector<std::string> format_heap_summary(const CollectorDescription& description, Block heap,
                                             const HeapSnapshot& snapshot, const MetaspaceUsage& metaspace) {
  const std::size_t bottom = regions::to_uintptr(heap.start);
  const LogDialect dialect = get_log_dialect(description);
  std::vector<std::string> lines;
  if (dialect == LogDialect::kEpsilon) {
    lines = {"Epsilon Heap",
             "Allocation space:", format_space(" space", make_space(bottom, snapshot.pools[kOldPool]), dialect)};
  } else if (dialect == LogDialect::kG1) {
    lines = format_regions(description.log_dialect == dialect ? "garbage-first" : description.name, bottom, snapshot);
  } else {
    lines = format_generations(dialect, bottom, snapshot.pools);
  }
  // Metaspace reserves no more than it commits.
  lines.push_back(std::format(" Metaspace       used {0}K, committed {1}K, reserved {1}K", metaspace.used_bytes / kKiB,
                              metaspace.committed_bytes / kKiB));
  lines.push_back(std::format("  class space    used {0}K, committed {1}K, reserved {1}K",
                              metaspace.class_used_bytes / kKiB, metaspace.class_committed_bytes / kKiB));
  return lines;
}

}  // namespace tessera::gc
