// The one reservation that holds all machine code, so that any of it reaches the stubs with a 32-bit displacement.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace tessera::vm::jit {

struct CompiledCode;

class CodeCache {
 public:
  explicit CodeCache(std::size_t size_bytes);

  // These two require the registry's lock. allocate_code returns null if no free run is large enough.
  std::uint8_t* allocate_code(std::size_t size_bytes, CompiledCode* owner);
  void free_code(std::uint8_t* start, std::size_t size_bytes);

  // Null in a stub or outside the cache. Lock-free, so a signal handler may call it.
  CompiledCode* find_code(const void* address) const {
    const std::size_t offset = static_cast<const std::uint8_t*>(address) - start_;
    return offset < capacity_bytes_ ? owners_[offset / kGranuleBytes] : nullptr;
  }

 private:
  static constexpr std::size_t kGranuleBytes = 64;

  std::size_t capacity_bytes_;
  std::uint8_t* start_;
  CompiledCode** owners_;                         // for each granule
  std::map<std::size_t, std::size_t> free_runs_;  // the first granule of each free run, and its granule count
};

CodeCache& get_code_cache();

}  // namespace tessera::vm::jit
