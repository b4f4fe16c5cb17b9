// The 8-byte object header, in all its states.
//
//   bits           63..42    41  40..10  9..6  5      4  3  2        1          0
//   unhashed       class id  0   site    age   spare  0  0  waiters  contended  locked
//   hashed         class id  1   hash    age   spare  0  0  waiters  contended  locked
//   self-forwarded class id  unchanged         spare  1  0  unchanged
//   forwarded      class id  Ref (41..10) ...         0  1  ...
//
// Invariants:
//  1. The class id is readable in every state.
//  2. Only inside a pause is an object forwarded, or self-forwarded (evacuation failed, or its region is pinned).
//  3. Mutators change a header only by atomic read-modify-write: lock bits and hash race with each other.
//  4. The lock's owner is recorded on the owning thread's lock stack, so a locked object moves like any other.
//  5. The allocation site lasts until the identity hash overwrites it. Site 0 is "unknown".
#pragma once

#include <cstdint>

namespace tessera::gc {

enum class ClassId : std::uint32_t {};
enum class SiteId : std::uint32_t {};

struct Header {
  static constexpr std::uint64_t kLocked = 1U << 0;
  static constexpr std::uint64_t kContended = 1U << 1;   // a thread may be parked, waiting to lock
  static constexpr std::uint64_t kHasWaiters = 1U << 2;  // a thread may be in Object.wait
  static constexpr std::uint64_t kForwarded = 1U << 3;
  static constexpr std::uint64_t kSelfForwarded = 1U << 4;
  static constexpr unsigned kAgeShift = 6;
  static constexpr unsigned kMaxAge = 15;
  static constexpr unsigned kPayloadShift = 10;
  static constexpr std::uint64_t kPayloadMask = 0x7fffffffULL << kPayloadShift;
  static constexpr std::uint64_t kHashed = 1ULL << 41;
  static constexpr unsigned kClassShift = 42;
  static constexpr std::uint32_t kClassIdLimit = 1U << (64 - kClassShift);

  std::uint64_t bits;

  static constexpr Header make_initial(ClassId id, SiteId site = SiteId{}) {
    return {static_cast<std::uint64_t>(id) << kClassShift | static_cast<std::uint64_t>(site) << kPayloadShift};
  }

  constexpr ClassId get_class_id() const { return static_cast<ClassId>(bits >> kClassShift); }
  constexpr unsigned get_age() const { return bits >> kAgeShift & kMaxAge; }
  constexpr bool has_hash() const { return (bits & kHashed) != 0; }
  constexpr std::uint32_t get_hash() const { return (bits & kPayloadMask) >> kPayloadShift; }
  constexpr SiteId get_allocation_site() const { return static_cast<SiteId>(has_hash() ? 0 : get_hash()); }

  constexpr Header copy_with_hash(std::uint32_t hash) const {
    return {(bits & ~kPayloadMask) | kHashed | (std::uint64_t{hash} << kPayloadShift & kPayloadMask)};
  }
};

}  // namespace tessera::gc
