#include "vm/jit/code/code_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <new>
#include <stdexcept>

#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

void* reserve_memory(std::size_t bytes, int protection) {
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE | protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw std::runtime_error(
        std::format("Could not reserve {} KB for the code cache: {}. Lower -XX:ReservedCodeCacheSize, or use -Xint",
                    bytes / 1024, std::strerror(errno)));
  }
  return memory;
}

}  // namespace

CodeCache::CodeCache(std::size_t size_bytes)
    : capacity_bytes_(size_bytes / kGranuleBytes * kGranuleBytes),
      start_(static_cast<std::uint8_t*>(reserve_memory(capacity_bytes_, PROT_EXEC))),
      owners_(static_cast<CompiledCode**>(
          reserve_memory(capacity_bytes_ / kGranuleBytes * sizeof(CompiledCode*), PROT_NONE))),
      free_runs_{{0, capacity_bytes_ / kGranuleBytes}} {}

std::uint8_t* CodeCache::allocate_code(std::size_t size_bytes, CompiledCode* owner) {
  const std::size_t granule_count = (size_bytes + kGranuleBytes - 1) / kGranuleBytes;
  const auto run =
      std::ranges::find_if(free_runs_, [&](const auto& free_run) { return free_run.second >= granule_count; });
  if (run == free_runs_.end()) return nullptr;
  const auto [first_granule, available_count] = *run;
  if (available_count > granule_count)
    free_runs_.emplace(first_granule + granule_count, available_count - granule_count);
  free_runs_.erase(run);
  std::fill_n(owners_ + first_granule, granule_count, owner);
  return start_ + first_granule * kGranuleBytes;
}

void CodeCache::free_code(std::uint8_t* start, std::size_t size_bytes) {
  const std::size_t first_granule = (start - start_) / kGranuleBytes;
  const std::size_t granule_count = (size_bytes + kGranuleBytes - 1) / kGranuleBytes;
  std::fill_n(owners_ + first_granule, granule_count, nullptr);
  auto run = free_runs_.end();
  try {
    run = free_runs_.emplace(first_granule, granule_count).first;
  } catch (const std::bad_alloc&) {
    return;  // the granules stay unused
  }
  auto coalesce_with_next = [&](auto current) {
    const auto next = std::next(current);
    if (next == free_runs_.end() || current->first + current->second != next->first) return;
    current->second += next->second;
    free_runs_.erase(next);
  };
  coalesce_with_next(run);
  if (run != free_runs_.begin()) coalesce_with_next(std::prev(run));
}

// Never destroyed: daemon threads may still run while the process exits.
CodeCache& get_code_cache() {
  static auto& cache = *new CodeCache(*flags::ReservedCodeCacheSize);
  return cache;
}

}  // namespace tessera::vm::jit
