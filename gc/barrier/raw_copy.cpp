#include "gc/barrier/raw_copy.h"

#include <cstring>

namespace tessera::gc {
namespace {

void copy_each_ref(Ref* source, Ref* destination, std::size_t count) {
  for_each_slot_pair(source, destination, count, [](Slot from, Slot to) { to.store_raw(from.load_raw()); });
}

}  // namespace

// An aligned 4-byte lane of a vector access is never torn.
void copy_refs_raw(Ref* source, Ref* destination, std::size_t count) {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer reports a vector access as a race with the concurrent marker.
  return copy_each_ref(source, destination, count);
#endif
  // memmove uses vector moves up to this count; above it, it may copy bytewise.
  constexpr std::size_t kMaxMemmoveCount = 64;
  if (count <= kMaxMemmoveCount) {
    std::memmove(destination, source, count * sizeof(Ref));
    return;
  }
  constexpr std::size_t kVectorRefs = 8;
  const auto copy_vector = [&](std::size_t index) {
    Ref values[kVectorRefs];
    std::memcpy(values, source + index, sizeof values);
    std::memcpy(destination + index, values, sizeof values);
  };
  const std::size_t remainder = count % kVectorRefs;
  if (can_copy_forward(source, destination, count)) {
    for (std::size_t index = 0; index < count - remainder; index += kVectorRefs) copy_vector(index);
    copy_each_ref(source + count - remainder, destination + count - remainder, remainder);
  } else {
    for (std::size_t end = count; end > remainder; end -= kVectorRefs) copy_vector(end - kVectorRefs);
    copy_each_ref(source, destination, remainder);
  }
}

}  // namespace tessera::gc
